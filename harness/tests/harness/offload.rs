//! `.test` files of the offload-test-suite, read and written.

use std::path::{Path, PathBuf};

use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::oracle::offload::{self, Error};
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_hlsl::case::{self, Case};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_testing::needs;

const TEST: &str = "#--- source.hlsl
cbuffer Scale : register(b3) { float first; float rest[2]; };
Buffer<float4> In[2] : register(t1, space2);
[[vk::binding(7)]] RWStructuredBuffer<float3> Out;
[numthreads(1, 1, 1)]
void main(uint g : SV_GroupID) { Out[g] = In[g][0].xyw * rest[1]; }
//--- pipeline.yaml
---
Shaders:
  - { Stage: Compute, Entry: main }
DispatchParameters: { DispatchGroupCount: [ 2, 1, 1 ] }
Buffers:
  - { Name: Factors, Format: Hex32, Data: [ 0, 9, 9, 9, 0, 9, 9, 9, 0x40000000 ] }
  - { Name: Sources, Format: Float32, Channels: 2, ArraySize: 2, Data: [ [ 1.5, -0 ], [ 0x1.8p1, -inf ] ] }
  - { Name: Sink, Format: Float32, Stride: 12, FillSize: 36, FillValue: 5 }
  - { Name: Wanted, Format: Float32, Data: [ 3, 0, 2, 6, -inf, 2, 5, 5, 5 ] }
Results:
  - { Result: All, Rule: BufferExact, Actual: Sink, Expected: Wanted }
DescriptorSets:
  - Resources:
    - { Name: Factors, Kind: ConstantBuffer, DirectXBinding: { Register: 3, Space: 0 } }
    - { Name: Sources, Kind: Buffer, DirectXBinding: { Register: 1, Space: 2 } }
    - { Name: Sink, Kind: RWStructuredBuffer, VulkanBinding: { Binding: 7 } }
...
#--- end
# RUN: split-file %s %t
# RUN: %dxc_target -T cs_6_5 -HV 202x \\
# RUN:   -Fo %t.o %t/source.hlsl
# RUN: %offloader %t/pipeline.yaml %t.o
";

fn read(text: &str) -> Result<String, Error> {
    offload::read("a.test", text, &Options::default())
}

fn load(text: &str) -> Case {
    case::load(Sources::new("case.hlsl", text), &Options::default()).well_formed().unwrap()
}

#[test]
fn a_test_becomes_a_case_with_its_lines_in_place() {
    let text = read(TEST).unwrap();
    assert_eq!(text.lines().nth(5), TEST.lines().nth(5));
    let header: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("// hlslsmith: ")).collect();
    let expected = [
        "dispatch 2 1 1",
        "flags -HV 202x",
        "allow races",
        "size In[0] = [1]",
        "size In[1] = [1]",
        "size Out = [3]",
        "input Scale = [0.0, 0.0, 2.0]",
        "input In[0] = [1.5, -0.0, 0.0, 1.0]",
        "input In[1] = [3.0, -inf, 0.0, 1.0]",
        "input Out = [5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 5.0]",
        "expect Out = [3.0, 0.0, 2.0, 6.0, -inf, 2.0, 5.0, 5.0, 5.0]",
    ];
    assert_eq!(header, expected);
}

#[test]
fn the_reference_is_held_to_the_results() {
    let contradiction = |test: &str| {
        let case = load(&read(test).unwrap());
        hlslsmith_interpreter::run(&case).unwrap().contradiction(&case).map(|mismatch| mismatch.to_string())
    };
    assert_eq!(contradiction(TEST), None);
    assert_eq!(contradiction(&TEST.replace("2, 6,", "2, 7,")).unwrap(), "Out[1].x: expected 7.0, got 6.0");
}

#[test]
fn what_cannot_be_read_is_named() {
    for (from, to, is_malformed, reason) in [
        ("BufferExact", "BufferBlurred", false, "BufferBlurred"),
        ("Stage: Compute", "Stage: Mesh", false, "the stage Mesh is not run"),
        ("-HV 202x", "-fvk-invert-y", false, "-fvk-invert-y"),
        ("rest[1];", "(min16float)1;", false, "a.test:6:"),
        ("Binding: 7", "Binding: 8", false, "`Sink` is no resource"),
        ("Register: 3", "Register: 4", false, "`Factors` is no resource"),
        ("FillSize: 36", "FillSize: 4000000000", false, "limit"),
        ("FillSize: 36", "FillSize: 24", true, "differ in size"),
        ("1.5,", "many,", true, "`many` is no value"),
        ("Format: Hex32", "Format: Hex31", true, "line 13"),
        ("#--- source.hlsl", "", true, "no section `source.hlsl`"),
        ("%offloader", "", true, "%offloader"),
    ] {
        let error = read(&TEST.replace(from, to)).expect_err(to);
        assert!(
            matches!(error, Error::Malformed(_)) == is_malformed && error.to_string().contains(reason),
            "{error:?}"
        );
    }
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| if path.is_dir() { files(&path, extension) } else { vec![path] };
    paths.flat_map(within).filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

#[test]
fn a_case_written_as_a_test_reads_back() {
    let mixed = "// hlslsmith: flags -enable-16bit-types -fvk-use-scalar-layout -fvk-u-shift 4 0
        // hlslsmith: input push = [1, 2.5, 3]
        // hlslsmith: input sinks[1] = [-1, 0.5, 7, 8]
        struct S { int16_t a; half b; uint64_t2 c; }; struct P { uint a; float b; double c; };
        [[vk::push_constant]] P push; RWStructuredBuffer<S> sinks[2] : register(u1); RWTexture2D<float2> image : register(u0, space2);
        [numthreads(1, 1, 1)] void main() { sinks[0][1] = sinks[1][0]; image[uint2(1, 2)] = float2(push.b, push.c); }";
    let corpus = files(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus")), "hlsl");
    let loaded = corpus.iter().map(|path| case::load(Sources::read(path).unwrap(), &Options::default()));
    let mut written = 0;
    for case in loaded.filter_map(|loaded| loaded.well_formed().ok()).chain([load(mixed)]) {
        let Ok(outcome) = hlslsmith_interpreter::run(&case) else { continue };
        let test = match offload::write(&case, &outcome, None) {
            Ok(test) => test,
            Err(error) => {
                assert_ne!(case.sources.name(), "case.hlsl", "{error}");
                continue;
            }
        };
        let again = load(&read(&test).unwrap_or_else(|error| panic!("{error}\n{test}")));
        for (before, after) in case.objects.iter().zip(&again.objects) {
            assert_eq!((&before.name, before.extent, &before.initial), (&after.name, after.extent, &after.initial));
            assert_eq!(after.expected.len(), if after.writable { after.initial.len() } else { 0 }, "{test}");
        }
        assert_eq!(outcome.contradiction(&again), None, "{test}");
        written += 1;
    }
    assert!(written >= 20, "only {written} cases could be written");
}

/// The suite is not ours to ship, so this runs only where a copy lies beside the repository.
#[needs("../shared/offload-test-suite")]
fn the_suite_passes_on_the_built_in_compiler() {
    let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/offload-test-suite"));
    let evaluate_all = || {
        let probed = ProbedTarget::open("builtin", &Config::default(), &Settings::default()).unwrap();
        let tests = files(folder, "test");
        let mut others = Vec::new();
        for path in &tests {
            let evaluation = probed.evaluate(&TestCase::read(path).unwrap()).unwrap();
            let summary = format!("{}: {}: {}", path.display(), evaluation.verdict().name(), evaluation.detail);
            assert!(
                matches!(
                    evaluation.verdict(),
                    Verdict::Pass | Verdict::Valid | Verdict::Undefined | Verdict::Unsupported
                ),
                "{summary}"
            );
            others.extend((evaluation.verdict() != Verdict::Pass).then_some(summary));
        }
        assert!((tests.len() - others.len()) * 104 >= tests.len() * 95 && !tests.is_empty(), "{others:#?}");
    };
    let builder = std::thread::Builder::new().stack_size(hlslsmith_hlsl::limits::STACK_BYTES);
    std::thread::scope(|scope| builder.spawn_scoped(scope, evaluate_all).unwrap().join().unwrap());
}
