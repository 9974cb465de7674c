"""Creative work: one project collects outputs, and linked ones review them and screen authors.

The source's fit reads the reviews, picks the winners and says which reviews to ask for next. The
review project's fit turns that into its queue, and rates reviewers as it would any annotators.
"""
