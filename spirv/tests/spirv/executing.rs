//! Shaders in, results out.

use hlslsmith_spirv::{
    Dispatch, ExecutionError, Options, Outcome, Resource, Slot, StageOutput, StageSlot, StageValue, device_address,
    execute,
};
use hlslsmith_testing::needs;

use crate::samples::{self, buffer, words};
use crate::tools;

/// Runs HLSL that has a buffer of 16 words, `sink`, which starts as 0, 1, 2 and so on.
pub fn run_hlsl(source: &str) -> Result<Outcome, ExecutionError> {
    let module = tools::hlsl(&format!("RWStructuredBuffer<uint> sink : register(u0);\n{source}"));
    let dispatch = Dispatch { resources: vec![buffer(0, &Vec::from_iter(0..16))], ..Dispatch::default() };
    execute(&module, &dispatch, &Options { max_steps: 1 << 20, ..Options::default() })
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn optimisation_and_the_order_of_invocations_change_nothing() {
    let samples = samples::all();
    for same_shader in samples.chunk_by(|a, b| a.name == b.name) {
        let expected = execute(&same_shader[0].module, &same_shader[0].dispatch, &Options::default()).unwrap();
        assert!(expected.resources.iter().all(|memory| memory.undefined.iter().all(|&bits| bits == 0)));
        for (sample, reverse) in same_shader.iter().zip([true, false].into_iter().cycle()) {
            let outcome =
                execute(&sample.module, &sample.dispatch, &Options { reverse, ..Options::default() }).unwrap();
            assert!(outcome.resources == expected.resources, "{} {}", sample.name, sample.variant);
        }
    }
}

#[needs("glslang")]
fn methods_and_inout_arguments() {
    let source = "
        struct Counter { uint value; void add(uint more) { value += more; } };
        void twice(inout uint2 pair) { pair = pair.yx * 2; }
        [numthreads(1, 1, 1)] void main() {
            Counter counter = { sink[3] };
            counter.add(sink[4]);
            uint2 pair = uint2(counter.value, 1);
            twice(pair);
            sink[0] = pair.x;
            sink[1] = pair.y;
            sink[2] = mul(float2(1, 2), float2x2(1, 2, 3, sink[5])).y;
        }";
    let outcome = run_hlsl(source);
    assert_eq!(words(&outcome.unwrap().resources[0])[..3], [2, 14, 12]);
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn a_linked_list_is_walked_by_address() {
    let variants = samples::named("addresses.comp");
    let outcome = execute(&variants[0].module, &variants[0].dispatch, &Options::default()).unwrap();
    assert_eq!(words(&outcome.resources[0])[..3], [0, (device_address(0) >> 32) as u32, 23]);
    assert_eq!(words(&outcome.device_memory[0]), [0, 0, 5, 23, 0, 2, 7, 7 + 5]);
    assert_eq!(words(&outcome.device_memory[1]), [0, 1, 11, 18]);
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn variable_pointers_lead_where_they_were_chosen_to() {
    let variants = samples::named("pointers.spvasm");
    for (before, after) in [([3, 0, 0, 0], [3, 3, 0, 0]), ([9, 0, 0, 0], [9, 0, 0, 9])] {
        let dispatch = Dispatch { resources: vec![buffer(0, &before)], ..Dispatch::default() };
        assert_eq!(words(&execute(&variants[0].module, &dispatch, &Options::default()).unwrap().resources[0]), after);
    }
}

#[needs("glslang")]
fn descriptor_arrays_count_row_by_row() {
    let source = "#version 460
        #extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) buffer Grid { uint value; } grid[2][3];
        layout(binding = 1) buffer Open { uint value; } open[];
        void main() { grid[1][grid[0][1].value].value = open[grid[0][2].value].value; }";
    let module = tools::glsl("case.comp", source, "vulkan1.3");
    let element =
        |binding, index| Resource { slot: Slot { set: 0, binding, index }, ..buffer(0, &[binding * 10 + index]) };
    let resources = (0..6).map(|index| element(0, index)).chain((0..3).map(|index| element(1, index))).collect();
    let outcome = execute(&module, &Dispatch { resources, ..Dispatch::default() }, &Options::default()).unwrap();
    assert_eq!(outcome.resources.iter().flat_map(words).collect::<Vec<_>>(), [0, 1, 2, 3, 12, 5, 10, 11, 12]);
}

fn floats(values: &[f32]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits().into()).collect()
}

fn run_stage(name: &str, inputs: &[(StageSlot, Vec<u64>)]) -> Vec<Outcome> {
    let inputs = inputs.iter().cloned().map(|(slot, scalars)| StageValue { slot, scalars }).collect();
    let dispatch = Dispatch { inputs, ..Dispatch::default() };
    samples::named(name).iter().map(|each| execute(&each.module, &dispatch, &Options::default()).unwrap()).collect()
}

fn output(slot: StageSlot, values: &[f32]) -> StageOutput {
    StageOutput { slot, scalars: floats(values).into_iter().map(Some).collect() }
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn a_vertex_passes_values_by_location_and_builtin() {
    use StageSlot::{BuiltIn, Location};
    let inputs = [
        (Location(0), floats(&[1.0, 2.0, 3.0])),
        (Location(1), floats(&[0.0, 1.0])),
        (Location(2), floats(&[-1.0, 0.0])),
        (BuiltIn(42), vec![7]),
    ];
    for outcome in run_stage("stage.vert", &inputs) {
        let expected = [
            output(Location(0), &[-2.0, 1.0, 3.0]),
            StageOutput { slot: Location(1), scalars: vec![None] },
            StageOutput { slot: Location(2), scalars: vec![Some(7)] },
            output(BuiltIn(0), &[1.0, 2.0, 3.0, 1.0]),
        ];
        assert_eq!(outcome.outputs[..4], expected);
    }
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn a_fragment_is_shaded_or_discarded() {
    use StageSlot::{BuiltIn, Location};
    let inputs = [(Location(0), floats(&[0.25, 0.5])), (BuiltIn(15), floats(&[8.5])), (BuiltIn(17), vec![1])];
    for outcome in run_stage("stage.frag", &inputs) {
        assert_eq!(outcome.outputs, [output(Location(0), &[0.25, 0.5, 8.5, 1.0]), output(BuiltIn(22), &[0.5])]);
        assert!(!outcome.discarded);
    }
    for outcome in run_stage("stage.frag", &[(Location(1), vec![u32::MAX.into()])]) {
        assert!(outcome.discarded);
    }
}

#[needs("glslang")]
fn what_is_lacking_is_named_only_if_it_runs() {
    let run = |test: &str| {
        let source = format!(
            "#version 450\nlayout(binding = 0) buffer Sink {{ uint sink[]; }};\n\
             void main() {{ if (sink[1] {test}) sink[0] = uint(inverse(mat2(sink[2]))[0][0]); }}"
        );
        let dispatch = Dispatch { resources: vec![buffer(0, &[0, 1, 2])], ..Dispatch::default() };
        execute(&tools::glsl("case.comp", &source, "vulkan1.3"), &dispatch, &Options::default())
    };
    let (runs, skipped) = (run("== 1"), run("== 0"));
    assert_eq!(runs, Err(ExecutionError::Unsupported("MatrixInverse of GLSL.std.450".into())));
    assert_eq!(words(&skipped.unwrap().resources[0])[0], 0);
}

#[needs("glslang")]
fn a_missing_resource_is_a_mismatch() {
    let source = "RWStructuredBuffer<uint> other : register(u5); [numthreads(1, 1, 1)] void main() { other[0] = 1; }";
    let outcome = run_hlsl(source);
    assert!(matches!(outcome, Err(ExecutionError::Mismatch(why)) if why.contains("binding 5")));
}

#[needs("glslang")]
fn what_a_helper_does_after_it_is_demoted_is_no_trap() {
    let source = "#version 450
        #extension GL_EXT_demote_to_helper_invocation : require
        layout(binding = 0) buffer B { uint words[]; };
        void main() { words[0] = 1u; demote; words[1] = words[atomicAdd(words[2], 1u) & 1u]; }";
    let module = tools::glsl("case.frag", source, "vulkan1.3");
    let dispatch = Dispatch { resources: vec![buffer(0, &[0, 0, 0])], ..Dispatch::default() };
    let outcome = execute(&module, &dispatch, &Options::default()).unwrap();
    assert!(outcome.discarded);
    assert_eq!(words(&outcome.resources[0]), [1, 0, 0]);
}
