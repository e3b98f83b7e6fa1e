MOST_ROWS = -1


def other_measurements(*_: object) -> None:
    return None
