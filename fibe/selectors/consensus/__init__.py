"""Ranking features by the agreement of several measures, after ConsensusFS by Ulaş Taylan Met."""

from fibe.selectors.consensus.selector import ConsensusSelector

__all__ = ["ConsensusSelector"]
