//! Targets, verdicts, campaigns, findings and reports.
