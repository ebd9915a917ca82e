"""Selection by a consensus of clusterings, after FeSC by Cisotto and colleagues."""

from fibe.selectors.fesc.selector import FeSCSelector

__all__ = ["FeSCSelector"]
