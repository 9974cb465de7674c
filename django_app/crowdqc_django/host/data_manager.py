"""crowdqc's columns and actions in Label Studio's Data Manager."""


def install() -> None:
    """Hook into the Data Manager. Called once, when the app is ready."""
