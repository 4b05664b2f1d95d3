def row(work: str, ours: float, peer: str, theirs: float, unit: str) -> None:
    """Prints a figure beside the one that it is compared with, and their ratio."""
    figures = [f"{value:,.{0 if value >= 100 else 1}f} {unit}" for value in (ours, theirs)]
    print(f"  {work:52}{figures[0]:>16}   {peer:26}{figures[1]:>16}   {ours / theirs:5.2f}x", flush=True)
