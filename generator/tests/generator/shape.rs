//! How large cases are, and how they change with their bytes.

use std::collections::HashSet;

use hlslsmith_generator::{Config, INPUT_BYTES};
use hlslsmith_hlsl::features::Profile;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::syntax::ast::{Expr, ExprKind};
use hlslsmith_hlsl::syntax::parse;
use hlslsmith_hlsl::syntax::walk::Visit;

use crate::{bytes, text, text_from};

fn median(mut numbers: Vec<usize>) -> usize {
    numbers.sort_unstable();
    numbers[numbers.len() / 2]
}

#[test]
fn the_median_shader_has_60_to_200_lines() {
    for profile in Profile::ALL {
        let lines = |seed| text(seed, &Config::of_profile(profile)).lines().filter(|it| !it.starts_with("//")).count();
        let median = median((0..200).map(lines).collect());
        println!("{}: {median} lines", profile.name());
        assert!((60..=200).contains(&median), "{}: {median}", profile.name());
    }
}

#[test]
fn the_same_bytes_give_the_same_case_and_others_another() {
    let texts = || (0..100).map(|seed| text(seed, &Config::default())).collect::<Vec<_>>();
    assert_eq!(texts(), texts());
    assert_eq!(texts().into_iter().collect::<HashSet<_>>().len(), 100);
}

#[test]
fn a_changed_byte_changes_few_lines() {
    let changed_percent = |seed: u64| {
        let mut bytes = bytes(seed);
        let before = text_from(&bytes, &Config::default());
        bytes[seed as usize * INPUT_BYTES / 1000] ^= 0x95;
        let (after, known): (String, HashSet<&str>) = (text_from(&bytes, &Config::default()), before.lines().collect());
        let changed = after.lines().filter(|line| !known.contains(line)).count();
        (after != before).then(|| 100 * changed / after.lines().count())
    };
    let changes: Vec<usize> = (0..1000).filter_map(changed_percent).collect();
    let (count, median) = (changes.len(), median(changes));
    println!("{count} of 1000 changed bytes changed the case, by a median of {median}% of its lines");
    assert!(count >= 150 && median <= 25, "{count} changes, with a median of {median}%");
}

/// How deeply calls of the case's own functions and methods stand in each other's arguments. Subscripts start anew.
#[derive(Default)]
struct CallNesting {
    open: u32,
    deepest: u32,
}

impl<'tree> Visit<'tree> for CallNesting {
    fn expr(&mut self, expr: &'tree Expr) {
        let outer = self.open;
        match &expr.kind {
            ExprKind::Call(callee, _)
                if let ExprKind::Path(path) | ExprKind::Member(_, path) = &callee.kind
                    && ["fn", "op"].iter().any(|prefix| path.last().name.text.starts_with(prefix)) =>
            {
                self.open += 1;
            }
            ExprKind::Index(..) => self.open = 0,
            _ => {}
        }
        self.deepest = self.deepest.max(self.open);
        self.walk_expr(expr);
        self.open = outer;
    }
}

/// Each level can repeat its arguments many times, so a case without this bound can fill the memory.
#[test]
fn calls_nest_two_deep_and_no_deeper() {
    let mut nesting = CallNesting::default();
    for seed in 0..1000 {
        let mut sources = Sources::new("case.hlsl", text(seed, &Config::of_profile(Profile::AddressSpaces)));
        nesting.file(&parse(&mut sources, &Options::default()).unwrap());
    }
    assert_eq!(nesting.deepest, 2);
}
