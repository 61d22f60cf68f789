//! The header of a case, and the objects that it fills.

use hlslsmith_hlsl::case::{self, Case, Extent, Header, Line, Loaded, Region, Stored, Value};
use hlslsmith_hlsl::options::{Options, Stage};
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::types::Scalar;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SHADER: &str = "
struct Node { int a; float2 b[2]; }; struct Word { int low : 4; int high : 28; };
RWStructuredBuffer<Node> sink; RWStructuredBuffer<uint> result; RWByteAddressBuffer bytes; RWTexture2D<float> image;
StructuredBuffer<uint> many[]; cbuffer Settings { uint64_t address; bool on; Word word; };
[numthreads(1, 1, 1)] void main() {}";

fn load(text: &str) -> Loaded {
    case::load(Sources::new("case.hlsl", text), &Options::default())
}

fn with(lines: &[&str]) -> Loaded {
    load(&(lines.iter().map(|line| format!("// hlslsmith: {line}\n")).collect::<String>() + SHADER))
}

fn object<'a>(case: &'a Case, name: &str) -> &'a case::Object {
    case.objects.iter().find(|object| object.name == name).unwrap()
}

/// The line and the message of the error.
#[track_caller]
fn refusal(loaded: Loaded) -> (u32, String) {
    let Loaded::BadHeader(bad) = loaded else { panic!("the header is accepted") };
    (bad.sources.location(bad.error.span).unwrap().line, bad.error.message)
}

#[test]
fn values_fill_scalars_in_order() {
    let case = with(&[
        "memory nodes : Node[3]",
        "input sink = [-1, 2, 0.5f, 0x7fc00001]",
        "input bytes = [-1, 1.0, 4294967295u]",
        "input Settings = [&nodes[1] + 4, true, 4294967295]  // a comment",
        "expect result = [7,]",
    ]);
    let case = case.well_formed().unwrap();
    assert_eq!(object(&case, "sink").initial[..5], [0xffff_ffff, 0x4000_0000, 0x3f00_0000, 0x7fc0_0001, 0]);
    assert_eq!(object(&case, "bytes").initial[..3], [0xffff_ffff, 0x3f80_0000, 0xffff_ffff]);
    let settings = object(&case, "Settings");
    assert_eq!((&settings.initial[..], &settings.addresses[..]), (&[(1 << 32) + 28, 1, 0xffff_ffff][..], &[0][..]));
    assert_eq!(case.line(settings, &settings.initial).values[0].to_string(), "&nodes[1] + 4");
    assert_eq!(object(&case, "result").expected, [7]);
}

#[test]
fn sizes() {
    let long = format!("expect result = [{}]", ["0"; 20].join(", "));
    let case = with(&[&long, "input many[5] = [1]", "size bytes = [3]"]).well_formed().unwrap();
    let extents = ["sink", "result", "bytes", "many[5]", "image"].map(|name| object(&case, name).extent);
    let elements = [16, 20, 3, 16].map(Extent::Elements);
    assert_eq!(extents[..4], elements);
    assert!(matches!(extents[4], Extent::Texels(grid) if grid.sides == [4, 4, 1]));
    let count = |case: &Case| case.objects.iter().filter(|object| object.name.starts_with("many")).count();
    assert_eq!((count(&case), count(&with(&[]).well_formed().unwrap())), (6, 4));
}

#[test]
fn scalars_are_named_as_places() {
    let case = with(&[]).well_formed().unwrap();
    let place = |name, index| object(&case, name).place(&case.program.types, index);
    assert_eq!(place("sink", 9), "sink[1].b[1].y");
    assert_eq!(place("image", 9), "image[uint2(1, 2)]");
    assert_eq!(place("Settings", 2), "Settings.word.{low, high}");
    assert_eq!(object(&case, "sink").show(&case.program.types, 6, 0.1f32.to_bits().into()), "0.1");
}

#[test]
fn mistakes_are_located_and_explained() {
    for (line, message) in [
        ("imput result = [1]", "did you mean `input`?"),
        ("stage pixle", "did you mean `pixel`?"),
        ("expect eror at 3", "did you mean `expect error at`"),
        ("expect error at 99", "from 1 to 7"),
        ("flags -fvk-use-scaler-layout", "did you mean `-fvk-use-scalar-layout`?"),
        ("flags -HV 2019", "2021 or 202x"),
        ("allow race", "did you mean `races`?"),
        ("dispatch 2 2", "three workgroup counts"),
        ("dispatch 1 0 1", "from 1 to 65535"),
        ("expect resutl = [1]", "did you mean `result`?"),
        ("input many = [1]", "did you mean `many[0]`?"),
        ("input result = [4294967296]", "does not fit `result[0]`"),
        ("input result = [-1]", "does not fit"),
        ("input result = [1.5]", "does not fit"),
        ("input sink = [0, 1e39]", "does not fit `sink[0].b[0].x`"),
        ("input result = [1 2]", "is not a number"),
        ("input result = 1", "a name and a list"),
        ("input Settings = [0, 0, 0, 0]", "holds 3 scalars, but 4 are given"),
        ("input Settings = [&nodes]", "no `memory` line declares `nodes`"),
        ("memory nodes : Nod[2]", "did you mean `Node`?"),
        ("memory nodes : Node[4000000000]", "memory limit"),
        ("input bytes = [2]", "given twice"),
        ("size image = [2]", "a count for each dimension"),
        ("expect error at 3", "the shader is well-formed"),
    ] {
        let (at, said) = refusal(with(&["input bytes = [1]", line]));
        assert!(at == 2 && said.contains(message), "{line}: line {at}: {said}");
    }
}

#[test]
fn a_misspelt_prefix_is_an_error_and_prose_is_not() {
    for line in ["// hlsmith: stage pixel", "//HLSLsmith: x", "// hlslsmith input result = [1]"] {
        assert!(refusal(load(&format!("{line}{SHADER}"))).1.contains("did you mean `hlslsmith:`?"));
    }
    let case =
        load(&format!("// hlslsmith found this.\n// see: hlslsmith{SHADER} \t//hlslsmith :  dispatch 2 1 1\r\n"));
    assert_eq!(case.well_formed().unwrap().header, Header { dispatch: Some([2, 1, 1]), ..Header::default() });
}

#[test]
fn the_kinds_of_file() {
    let wrong = "[numthreads(1, 1, 1)] void main() { missing = 1; }";
    assert!(matches!(load(wrong), Loaded::Outside(_)));
    let Loaded::IllFormed(refused) = load(&format!("// hlslsmith: expect error at 2\n{wrong}")) else { panic!() };
    assert_eq!(refused.header.error_lines, [2]);
}

#[test]
fn the_header_applies_on_top_of_the_base_and_semantics_ignore_case() {
    let text = "// hlslsmith: stage vertex\n// hlslsmith: flags -DSCALE=2\n// hlslsmith: input color0 = [1]
        // hlslsmith: expect COLOR = [2]
        float main(float c : COLOR, out float4 p : SV_Position) : COLOR { p = 0; return c * SCALE + BIAS; }";
    let base = Options { defines: vec![("BIAS".into(), "0".into())], ..Options::default() };
    let case = case::load(Sources::new("case.hlsl", text), &base).well_formed().unwrap();
    let colours = case.objects.iter().filter(|object| object.name.starts_with("COLOR"));
    let mut seen: Vec<_> =
        colours.map(|object| (object.writable, object.initial[0], object.expected.first())).collect();
    seen.sort();
    assert_eq!(seen, [(false, 0x3f80_0000, None), (true, 0, Some(&0x4000_0000))]);
}

fn value() -> impl Strategy<Value = Value> {
    prop_oneof![
        any::<i128>().prop_map(Value::Integer),
        any::<f64>().prop_map(Value::Float),
        any::<u64>().prop_map(Value::Bits),
        (0..3u32, 0..3u32).prop_map(|(element, bytes)| Value::Address { region: "nodes".into(), element, bytes }),
    ]
}

fn lines() -> impl Strategy<Value = Vec<Line>> {
    let line =
        (prop::sample::select(&["a", "error", "many[2]", "s.inner", "$Globals"]), prop::collection::vec(value(), 0..5));
    prop::collection::vec(line.prop_map(|(name, values)| Line::new(name, values)), 0..3)
}

fn without_spans(mut header: Header) -> Header {
    [&mut header.sizes, &mut header.inputs, &mut header.expects]
        .into_iter()
        .flatten()
        .for_each(|line| line.span = Default::default());
    header.regions.iter_mut().for_each(|region| region.span = Default::default());
    Header { error_span: Default::default(), ..header }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_header_reads_back_as_it_was_printed(
        stage in prop::option::of(prop::sample::select(Vec::from_iter(Stage::all()))),
        dispatch in prop::option::of([1..=65535u32, 1..=9, 1..=9]),
        flags in prop::sample::subsequence(&["-Zpr", "-DN=2", "-O0", "-fvk-use-gl-layout"], 0..=4),
        allows_races: bool,
        count in prop::option::of(1..=u32::MAX),
        (sizes, inputs, expects) in (lines(), lines(), lines()),
        error_lines in prop::collection::vec(1..4u32, 0..3),
    ) {
        let flags = flags.into_iter().map(String::from).collect();
        let regions = count.map(|count| Region::new("nodes", "ns::Node", count)).into_iter().collect();
        let header = Header { stage, dispatch, flags, allows_races, regions, sizes, inputs, expects, error_lines, ..Header::default() };
        prop_assert_eq!(without_spans(Header::parse(&format!("{header}\n\n\n")).unwrap()), header);
    }

    #[test]
    fn any_bits_are_spelled_so_that_they_read_back(bits: u64) {
        let scalars = [Scalar::I16, Scalar::F16, Scalar::I32, Scalar::F32, Scalar::I64, Scalar::U64, Scalar::F64];
        let wanted = scalars.map(|scalar| bits >> (64 - scalar.bits()));
        let values = scalars.iter().zip(wanted).map(|(&scalar, bits)| Stored { scalar, fields: None }.value(bits));
        let header = Header { inputs: vec![Line::new("C", values.collect())], ..Header::default() };
        let members: String = scalars.iter().map(|scalar| format!("{0} a_{0};", scalar.name())).collect();
        let text = format!("{header}// hlslsmith: flags -enable-16bit-types\ncbuffer C {{ {members} }};{SHADER}");
        prop_assert_eq!(&load(&text).well_formed().unwrap().objects[0].initial, &wanted);
    }

    #[test]
    fn any_header_line_is_read_or_refused_in_place(
        pieces in prop::collection::vec(prop::sample::select(&[
            "input ", "expect ", "memory ", "size ", "error at ", "result", "Node", "=", "[", "]", ":", "&", ",", "é", "1", " ",
        ]), 0..9)
    ) {
        if let Loaded::BadHeader(bad) = with(&[&pieces.concat()]) {
            prop_assert_eq!(bad.sources.location(bad.error.span).map(|at| at.line), Some(1));
        }
    }
}
