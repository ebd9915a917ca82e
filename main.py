"""A tour of fibe on scikit-learn's tables and on a messy simulated cohort."""

from sklearn.datasets import load_breast_cancer, load_diabetes

from fibe import compare, fibe
from fibe.datasets import make_messy_cohort


def heading(title: str) -> None:
    print(f"\n{'=' * 88}\n{title}\n{'=' * 88}", flush=True)


def classification() -> None:
    heading("Classification: is the tumour malignant?")
    features, target = load_breast_cancer(return_X_y=True, as_frame=True)
    diagnosis = target.map({0: "malignant", 1: "benign"}).rename("diagnosis")
    fibe(features, diagnosis, metric="AUC")


def regression_with_fixed_features() -> None:
    heading("Regression, adjusted for age and sex: how far will diabetes progress?")
    features, target = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    progression = target.rename("progression")
    fibe(features, progression, fixed_features=["age", "sex"])

    heading("The same study under several votes")
    for vote in ("strict", "weighted", "union", "best-fold", "2-stage-selection-with-union"):
        result = fibe(features, progression, voting_strictness=vote, verbose=False)
        print(f"{vote:30} MAE {result.score:.1f}  {', '.join(result.final_features)}")


def messy_cohort() -> None:
    heading("A messy spreadsheet: cleaning, balancing, and a second hospital")
    features, readmitted = make_messy_cohort(600, random_state=0)
    second_features, second_readmitted = make_messy_cohort(300, random_state=1)
    fibe(
        features,
        readmitted,
        data_cleaning=True,
        balance=True,
        metric="BalancedAccuracy",
        inference_data_df=second_features,
        inference_score_df=second_readmitted,
    )

    heading("Why not LASSO?")
    compare(features, readmitted, data_cleaning=True, metric="AUC")


if __name__ == "__main__":
    classification()
    regression_with_fixed_features()
    messy_cohort()
