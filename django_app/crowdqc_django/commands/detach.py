from crowdqc_django.commands.startup import (
    DataDir,
    console,
    database_faults_explained,
    load_django,
)


def run(data_dir: DataDir = None) -> None:
    """Before removing crowdqc, take its columns out of saved tabs' filters and orderings.

    Label Studio alone could not open those tabs. Nothing else is changed.

    Example: crowdqc detach --data-dir data
    """
    load_django(data_dir)
    from crowdqc_django.host import tabs

    with database_faults_explained():
        changed = tabs.forget_our_columns()
    console.print(f"Changed {changed} Data Manager tab(s). crowdqc can now be removed.")
