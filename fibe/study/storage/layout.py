"""The names of the files in a saved folder. fibe replaces or removes no others."""

MANIFEST = "manifest.json"
STUDY = "study.json"
PATIENTS = "patients/patients.json"

MODEL_FOLDER = "model/"
MODEL = "model.json"
ESTIMATORS = "estimators.skops"

# For people. `load` reads none of these.
SUMMARY = "summary.txt"
REPORT = "report.html"
FEATURE_TABLE = "feature_table.csv"
PREDICTIONS = "patients/predictions.csv"
SECOND_PREDICTIONS = "patients/second_cohort_predictions.csv"
LOGS = {
    name: f"cleaning/{name}.xlsx"
    for name in ("dropped_features_log", "mapping_list", "imputation_log")
}

ALL_FILES = (
    STUDY,
    PATIENTS,
    *(MODEL_FOLDER + name for name in (MODEL, ESTIMATORS, MANIFEST)),
    SUMMARY,
    REPORT,
    FEATURE_TABLE,
    PREDICTIONS,
    SECOND_PREDICTIONS,
    *LOGS.values(),
    MANIFEST,
)
