use hlslsmith_hlsl::source::Span;
use hlslsmith_interpreter::{Limits, observe, run};

use crate::{group, load};

#[test]
fn values_that_never_vary_and_code_that_ran() {
    let source = group(2, "", "int2 v = int2(n[3], -1); r[t] = v.x * 2 + t; if (n[0]) r[9] = 1; float f = v.y;").0;
    let case = load(&source);
    let (outcome, seen) = observe(&case, Limits::default()).unwrap();
    assert_eq!(outcome.objects, run(&case).unwrap().objects);
    let span =
        |text: &str| source.find(text).map(|at| Span { start: at as u32, end: (at + text.len()) as u32 }).unwrap();
    let value = |text| seen.value(span(text)).map(|seen| seen.scalars.clone());
    assert_eq!(value("int2(n[3], -1)"), Some(vec![3, 0xffff_ffff]));
    assert_eq!(value("v.x * 2"), Some(vec![6]));
    assert_eq!(value("v.y"), Some(vec![0xffff_ffff]));
    assert_eq!(value("v.x * 2 + t"), None);
    assert!(seen.ran(span("if (n[0]) r[9] = 1;")) && !seen.ran(span("r[9] = 1;")));
}
