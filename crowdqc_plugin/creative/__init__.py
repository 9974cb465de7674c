"""Methods for creative work that are not a kind of answer: maps and translator screening."""
