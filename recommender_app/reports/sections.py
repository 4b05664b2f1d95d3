"""The parts of the site that a pin or a block can be for, as patterns with their number of pages."""

from collections import Counter

from recommender_app.catalogue.addresses import folders_of
from recommender_app.store.model_files import Loaded

OFFERED = 30
SAMPLE = 1000  # paths, evenly spread, so that a large site takes no longer


def size_of(loaded: Loaded | None, pattern: str) -> int:
    return int(loaded.matching(pattern).sum()) if loaded else 0


def largest_sections(loaded: Loaded | None) -> list[str]:
    if not loaded:
        return []
    pages = loaded.model.pages
    sample = pages.by_path[:: len(pages.by_path) // SAMPLE + 1].tolist()
    folders = Counter(folder for page in sample for folder in folders_of(pages.paths[page], "/"))
    return sorted(f"{folder}*" for folder, size in folders.most_common(OFFERED) if size > 1)


def section_below(loaded: Loaded | None, pattern: str) -> str:
    """If this is the address of a section's front page, the pattern for the whole section."""
    if "*" in pattern or "?" in pattern or not loaded:
        return ""
    section = ["/", *folders_of(pattern, "/")][-1] + "*"
    return section if (loaded.matching(section) & ~loaded.matching(pattern)).any() else ""
