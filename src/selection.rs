//! The options that choose features, which `fuzz` and `gen` share.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue};
use hlslsmith_harness::campaign::Selection;
use hlslsmith_hlsl::features::{Feature, Profile};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The part of the language to generate
    #[arg(long, value_name = "P", default_value = "all", value_parser = profile_parser())]
    profile: Profile,
    /// A feature for every case to use; `doctor` lists them [repeatable, or comma-separated]
    #[arg(long, value_name = "F", value_delimiter = ',', value_parser = FeatureParser, hide_possible_values = true)]
    enable: Vec<Feature>,
    /// A feature for no case to use, nor anything that needs it [repeatable, or comma-separated]
    #[arg(long, value_name = "F", value_delimiter = ',', value_parser = FeatureParser, hide_possible_values = true)]
    disable: Vec<Feature>,
}

impl From<Args> for Selection {
    fn from(args: Args) -> Selection {
        Selection {
            profile: args.profile,
            enabled: args.enable.into_iter().collect(),
            disabled: args.disable.into_iter().collect(),
        }
    }
}

fn profile_parser() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(Profile::ALL.map(Profile::name))
        .map(|name| Profile::ALL.into_iter().find(|profile| profile.name() == name).unwrap_or_default())
}

/// Offers the features' names to the shell, and the nearest one after a misspelling.
#[derive(Clone)]
struct FeatureParser;

impl TypedValueParser for FeatureParser {
    type Value = Feature;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Feature, clap::Error> {
        match PossibleValuesParser::new(Feature::all().map(Feature::name)).parse_ref(command, arg, value) {
            Ok(name) => Ok(Feature::named(&name).expect("it is one of the names")),
            Err(mut error) => {
                // The list of all features would bury the suggestion.
                if error.get(ContextKind::SuggestedValue).is_some() {
                    error.insert(ContextKind::ValidValue, ContextValue::Strings(Vec::new()));
                }
                Err(error)
            }
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Feature::all().map(|feature| PossibleValue::new(feature.name()))))
    }
}
