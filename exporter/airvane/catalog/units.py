"""Works out from a timer's value whether it is in seconds or milliseconds."""


def must_be_seconds(span: float) -> bool:
    """Timestamps have microseconds, so a span in milliseconds has three decimals at most.

    One in a thousand spans in seconds looks the same, so False proves nothing.
    """
    return abs(span - round(span, 3)) > 1e-10 * (1 + span / 1000)
