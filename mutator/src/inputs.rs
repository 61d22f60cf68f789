//! Gives a shader inputs under which it is defined, since on zeros most wrong code computes the right values.

use fastrand::Rng;
use hlslsmith_hlsl::case::{Case, Header, Home, Line, Value};
use hlslsmith_hlsl::types::Scalar;
use hlslsmith_interpreter::{Limits, run_within};

use crate::shader::Shader;

const MOST_VALUES: usize = 32;
const MOST_STEPS: u64 = 200_000;

/// The shader's header with the inputs of `earlier` if they fit it, or else with new ones, or else with none.
pub(crate) fn header_for(shader: &Shader, earlier: &Header, rng: &mut Rng) -> Header {
    let bare = shader.header.clone();
    let Some(case) = shader.case.as_deref().ok().filter(|case| case.program.unrun.is_none()) else { return bare };
    let Header { regions, sizes, inputs, samplers, gradients, constants, wave, allows_undefined, .. } = earlier.clone();
    let inherited = (!inputs.is_empty()).then(|| Header {
        regions,
        sizes,
        inputs,
        samplers,
        gradients,
        constants,
        wave,
        allows_undefined,
        ..bare.clone()
    });
    let drawn = Header { inputs: drawn(case, rng), ..bare.clone() };
    let mut case = case.clone();
    let mut is_defined = |header: &Header| {
        case.set_header(header.clone()).is_ok()
            && run_within(&case, Limits { steps: MOST_STEPS, ..Limits::default() }).is_ok()
    };
    inherited.into_iter().chain([drawn]).find(&mut is_defined).unwrap_or(bare)
}

/// Small numbers, which are exact in every type and seldom out of bounds as an index.
fn drawn(case: &Case, rng: &mut Rng) -> Vec<Line> {
    let mut lines = Vec::new();
    for object in &case.objects {
        let is_stage_output = object.writable && matches!(object.home, Home::Global(_));
        if is_stage_output || !object.addresses.is_empty() || object.initial.is_empty() {
            continue;
        }
        let stored = object.stored(&case.program.types).take(object.initial.len().min(MOST_VALUES));
        let values = stored.map(|stored| match stored.scalar {
            Scalar::Bool => Value::Integer(rng.i128(0..=1)),
            scalar if scalar.is_float() => Value::Float(rng.i8(-4..=8).into()),
            _ => Value::Integer(rng.i128(0..=3)),
        });
        lines.push(Line::new(&object.name, values.collect()));
    }
    lines
}
