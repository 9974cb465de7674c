def send_due(project_id: int) -> None:
    return None
