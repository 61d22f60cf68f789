//! What is noted on a record after it was found: the user's decision, and whether a later build still has its bug.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "state")]
pub enum Decision {
    Filed {
        url: String,
    },
    Ignored,
    #[default]
    #[serde(other)]
    Open,
}

/// Of two, the greater is the later.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Mark {
    /// RFC 3339, in UTC.
    pub at: String,
    #[serde(flatten)]
    pub decision: Decision,
}

/// What a build made of the record's case. Of two, the greater is the later.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Retest {
    pub at: String,
    pub is_fixed: bool,
    pub version: String,
    pub build: String,
}

fn now() -> String {
    humantime::format_rfc3339_nanos(std::time::SystemTime::now()).to_string()
}

impl Mark {
    pub fn now(decision: Decision) -> Mark {
        Mark { at: now(), decision }
    }
}

impl Retest {
    pub fn now(is_fixed: bool, version: String, build: &str) -> Retest {
        Retest { at: now(), is_fixed, version, build: build.into() }
    }
}
