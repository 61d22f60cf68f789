//! What is stored reaches an output: take a store away, and the outputs change.

use hlslsmith_generator::Config;
use hlslsmith_hlsl::case::Case;
use hlslsmith_hlsl::features::Role;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::ast::{Expr, ExprKind, Stmt, StmtKind};
use hlslsmith_hlsl::syntax::parse;
use hlslsmith_hlsl::syntax::walk::Visit;
use hlslsmith_interpreter::{Limits, observe, run_within};

use crate::{load, text, well_formed, without_errors};

/// The statements that store: assignments, increments, atomics, and calls of functions that only store.
#[derive(Default)]
struct Stores(Vec<Span>);

fn is_store(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(callee, _) => {
            let name = callee.to_string();
            ["Store", "store", "Interlocked", "atomic", "copy"].iter().any(|verb| name.contains(verb))
        }
        kind => matches!(kind, ExprKind::Assign(..) | ExprKind::Unary(..)),
    }
}

impl Visit<'_> for Stores {
    fn stmt(&mut self, stmt: &Stmt) {
        if matches!(&stmt.kind, StmtKind::Expr(expr) if is_store(expr)) {
            self.0.push(stmt.span);
        }
        self.walk_stmt(stmt);
    }
}

/// Of the stores that run, other than those that only carry a value out: how many matter, and how many there are.
fn stores_that_matter(case: &Case) -> (usize, usize) {
    let limits = Limits { steps: 200_000, ..Limits::default() };
    let (outcome, seen) = observe(case, limits).expect("a generated case is defined");
    let mut stores = Stores::default();
    stores.file(&parse(&mut case.sources.clone(), &case.program.options).expect("it parsed before"));
    let is_carrier = |line: &str| ["result[", "out_", "sink", "digest"].iter().any(|name| line.starts_with(name));
    stores.0.retain(|&span| seen.ran(span) && !is_carrier(case.sources.slice(span)));
    // Without some stores the case is undefined, which says nothing about their values.
    let matters = |span: &Span| {
        let mut without = case.sources.text().to_owned();
        let start = case.sources.slice(*span).as_ptr().addr() - case.sources.text().as_ptr().addr();
        without.replace_range(start..start + span.range().len(), ";");
        let without = load(&without, &Options::default()).well_formed().ok()?;
        run_within(&without, limits).ok().map(|changed| changed.objects != outcome.objects)
    };
    let verdicts: Vec<bool> = stores.0.iter().filter_map(matters).collect();
    (verdicts.iter().filter(|&&matters| matters).count(), verdicts.len())
}

#[test]
fn most_stores_reach_an_output() {
    let allowed = Config::default().allowed.difference(Role::Unrun.features());
    let config = without_errors(Config { allowed, ..Config::default() });
    let counts = (0..200).map(|seed| stores_that_matter(&well_formed(&text(seed, &config))));
    let (matter, all) = counts.fold((0, 0), |sums, counts| (sums.0 + counts.0, sums.1 + counts.1));
    println!("{matter} of {all} stores reach an output: {}%", 100 * matter / all);
    assert!(100 * matter > 70 * all, "only {matter} of {all}");
}
