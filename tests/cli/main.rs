//! The command line, as a user sees it.

mod basics;
mod check;
mod compile;
mod coverage;
#[cfg(unix)]
mod dxil;
#[cfg(unix)]
mod exported;
#[cfg(unix)]
mod false_alarms;
#[cfg(unix)]
mod format_1;
mod fuzz;
#[cfg(unix)]
mod groups;
#[cfg(unix)]
mod hidden_bugs;
#[cfg(unix)]
mod hostile;
mod inputs;
mod library;
#[cfg(unix)]
mod marks;
mod page;
#[cfg(unix)]
mod pasted;
#[cfg(unix)]
mod project;
mod reach;
mod real;
mod reduce;
mod report;
#[cfg(unix)]
mod seeds;
#[cfg(unix)]
mod stand_in;
mod support;
#[cfg(unix)]
mod triage;
#[cfg(unix)]
mod users_files;
mod workers;
