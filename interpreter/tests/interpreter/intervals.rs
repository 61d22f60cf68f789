//! Inexact floats, and what their intervals leave open.

use hlslsmith_interpreter::{Final, Gap, Promise};

use crate::{Shader, body, group};

/// Of the float that `expression` gives, where `x` is 3.
fn last(expression: &str) -> Final {
    body(&format!("float x = n[3]; r[0] = asint({expression});")).outcome(&[]).objects[0][0]
}

#[test]
fn an_exact_result_has_no_interval() {
    for expression in ["x * 0.25f + 1.5f", "floor(x * 0.7f)", "max(x, 2.0f)"] {
        assert_eq!(last(expression).interval, None, "{expression}");
    }
}

#[test]
fn an_interval_holds_the_true_value_and_is_no_wider_than_vulkan_allows() {
    let x = 3.0_f64;
    for (expression, truth, most) in [
        ("1.0f / x", 1.0 / x, 1e-6),
        ("sqrt(x)", x.sqrt(), 3e-6),
        ("exp(x)", x.exp(), 1e-4),
        ("log2(x)", x.log2(), 2e-6),
        ("pow(x, 1.5f)", x.powf(1.5), 1e-4),
        ("sin(x)", x.sin(), 2e-3),
        ("atan(x)", x.atan(), 2e-3),
        ("length(float2(x, 4.5f))", x.hypot(4.5), 2e-5),
    ] {
        let interval = last(expression).interval.unwrap_or_else(|| panic!("{expression} is exact"));
        let (low, high) = (f64::from(interval.low), f64::from(interval.high));
        assert!(low <= truth && truth <= high && high - low <= most, "{expression}: {interval:?}");
    }
}

#[test]
fn a_sum_may_be_taken_in_any_order_unless_it_is_precise() {
    let sum = |modifier| {
        let code =
            format!("float big = 33554432.0f * n[1]; {modifier} float sum = big - big + 1.0f; r[0] = asint(sum);");
        body(&code).outcome(&[1f32.to_bits() as i32]).objects[0][0].interval
    };
    assert!(sum("").is_some_and(|interval| interval.low <= 0.0));
    assert_eq!(sum("precise"), None);
}

#[test]
fn only_the_invocation_whose_decision_is_open_is_left_out() {
    let outcome = group(4, "", "r[t] = sqrt((float)t + 2.0f) > 2.0f;").outcome(&[0, 0, 0, 1]);
    let promises = Vec::from_iter(outcome.objects[0][..4].iter().map(|last| last.promise == Promise::Specification));
    assert_eq!(promises, [true, true, false, true]);
    assert_eq!((outcome.coverage.left_out, outcome.coverage.gap.map(|gap| gap.0)), (1, Some(Gap::Rounding)));
}

#[test]
fn what_is_undefined_is_left_out_where_the_header_allows_it() {
    let Shader(text) = group(2, "", "r[t] = 6 / n[t];");
    let outcome = Shader(format!("// hlslsmith: allow undefined\n{text}")).outcome(&[]);
    let [first, second] = [0, 1].map(|at| outcome.objects[0][at]);
    assert_eq!((first.promise, second.promise, second.bits), (Promise::Nobody, Promise::Specification, 6));
}

#[test]
fn an_index_that_was_loaded_out_of_bounds_leaves_its_invocation_out() {
    let left_out = ["r[n[t + 1000]] = 1;", "r[t + 1000] = 1;"].map(|statement| {
        let Shader(text) = group(2, "", statement);
        Shader(format!("// hlslsmith: allow undefined\n{text}")).outcome(&[]).coverage.left_out
    });
    assert_eq!(left_out, [2, 0]);
}
