"""Tournament and genetic feature selection, after Jakob Bach's Tournament-FS."""

from fibe.tournament.evaluation import evaluate_subset, mcc, penalized_mcc, plot_gain
from fibe.tournament.genetic_selector import GeneticSelector
from fibe.tournament.holdout import holdout_split
from fibe.tournament.tournament_selector import TournamentSelector

__all__ = [
    "GeneticSelector",
    "TournamentSelector",
    "evaluate_subset",
    "holdout_split",
    "mcc",
    "penalized_mcc",
    "plot_gain",
]
