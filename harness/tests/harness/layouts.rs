//! The layout rules, which our compiler and our packer share, against offsets recorded from real compilers.
//!
//! A recording does not rest on reflection: a shader copies each scalar out of memory in which every 16-bit word holds
//! its own offset.

use std::process::Command;

use hlslsmith_harness::system::tools::Tool;
use hlslsmith_hlsl::case::{self, Stored};
use hlslsmith_hlsl::layout::{Layout, LayoutRules, Memory};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_spirv::{Dispatch, Resource, Shape, Slot};
use hlslsmith_testing::needs;
use rayon::prelude::*;

struct Row {
    declarations: &'static str,
    compiler: &'static str,
    flag: Option<&'static str>,
    memory: &'static str,
    offsets: Vec<u32>,
}

fn rows() -> Vec<Row> {
    let mut declarations = "";
    let row = |line: &'static str| {
        let Some((heading, offsets)) = line.split_once(':').filter(|_| line.starts_with(' ')) else {
            declarations = line;
            return None;
        };
        let words: Vec<&str> = heading.split_whitespace().collect();
        let offsets = offsets.split_whitespace().map(|offset| offset.parse().unwrap()).collect();
        Some(Row { declarations, compiler: words[0], memory: words[1], flag: words.get(2).copied(), offsets })
    };
    include_str!("layouts.txt").lines().filter_map(row).collect()
}

impl Row {
    fn program(&self) -> Program {
        let mut options = Options { enable_16bit_types: true, ..Options::default() };
        options.apply_flags(self.flag.as_slice()).unwrap();
        options.layout = match (self.compiler, options.layout) {
            ("glslang", _) => LayoutRules::Glslang,
            ("slang", LayoutRules::Scalar) => LayoutRules::SlangScalar,
            ("slang", LayoutRules::DirectX) => LayoutRules::SlangDirectX,
            ("slang", _) => LayoutRules::Slang,
            ("clang", _) => LayoutRules::DirectX,
            ("dxc-1.8", LayoutRules::Scalar) => LayoutRules::UnpaddedScalar,
            (_, asked) => asked,
        };
        let text = format!("{}\n[numthreads(1, 1, 1)] void main() {{}}", self.declarations);
        hlslsmith_hlsl::analyze(&mut Sources::new("layout.hlsl", text), &options).unwrap()
    }

    /// Of a structured buffer, the first scalar of the second element comes last.
    fn ruled_offsets(&self) -> Vec<u32> {
        let program = self.program();
        let (types, ty, options) = (&program.types, program.type_named("S").unwrap(), &program.options);
        let (layout, stride) = match self.memory {
            "constant" => (Layout::of(types, ty, Memory::Constant, options), None),
            "push" => (Layout::of(types, ty, options.layout.of_push_constants(), options), None),
            "bytes" => (Layout::of(types, ty, Memory::ByteAddress, options), None),
            _ => (Layout::of_element(types, ty, options).0, Some(Layout::of_element(types, ty, options).1)),
        };
        layout.slots(types, ty).iter().map(|slot| slot.offset).chain(stride).collect()
    }

    fn shader(&self) -> String {
        let program = self.program();
        let (types, ty) = (&program.types, program.type_named("S").unwrap());
        let (declaration, root) = match (self.memory, self.compiler) {
            ("constant", _) => ("[[vk::binding(1)]] cbuffer Block { S b; };", "b"),
            ("push", "glslang") => ("[[vk::push_constant]] cbuffer Block { S b; };", "b"),
            ("push", _) => ("[[vk::push_constant]] S b;", "b"),
            ("bytes", _) => ("[[vk::binding(1)]] ByteAddressBuffer b;", "b.Load<S>(0)"),
            _ => ("[[vk::binding(1)]] StructuredBuffer<S> b;", "b[0]"),
        };
        let stored = Stored::all(types, ty);
        let places = (0..stored.len()).map(|index| (root, index)).chain((root == "b[0]").then_some(("b[1]", 0)));
        let copy = |(to, (root, index)): (usize, (&str, usize))| {
            let buffer = if stored[index].scalar.is_float() { "floats" } else { "words" };
            format!("{buffer}[{to}] = {root}{};\n", case::path(types, ty, index as u32))
        };
        let body: String = places.enumerate().map(copy).collect();
        let outputs = "[[vk::binding(0)]] RWStructuredBuffer<unsigned int> words;\n[[vk::binding(2)]] RWStructuredBuffer<float> floats;";
        let outputs = if self.compiler == "clang" { outputs.into() } else { outputs.replace("unsigned int", "uint") };
        format!("{}\n{declaration}\n{outputs}\n[numthreads(1, 1, 1)] void main() {{\n{body}}}\n", self.declarations)
    }

    fn observed_offsets(&self, program: &std::path::Path) -> Vec<u32> {
        let arguments = match self.compiler {
            "dxc" | "dxc-1.8" => "-T cs_6_6 -spirv -fspv-target-env=vulkan1.3 -enable-16bit-types -Vd a.hlsl -Fo a.spv",
            "glslang" => "-D -V --target-env vulkan1.3 -S comp -e main a.hlsl -o a.spv",
            "slang" => "a.hlsl -target spirv -entry main -stage compute -O0 -o a.spv",
            _ => "--no-default-config --driver-mode=dxc -T cs_6_6 -spirv -Vd -O3 -hlsl-no-stdinc a.hlsl -Fo a.spv",
        };
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.hlsl"), self.shader()).unwrap();
        let run =
            Command::new(program).args(arguments.split(' ')).args(self.flag).current_dir(&folder).output().unwrap();
        assert!(run.status.success(), "{}\n{run:?}", self.shader());

        let marked: Vec<u8> = (0..512u16).flat_map(|word| (word * 2).to_le_bytes()).collect();
        let buffer = |(binding, bytes)| Resource {
            slot: Slot { set: 0, binding, index: 0 },
            shape: Shape::Buffer,
            usage: hlslsmith_spirv::Usage::Writable,
            bytes,
        };
        let resources = [(0, vec![0; 1024]), (2, vec![0; 1024]), (1, marked.clone())].map(buffer).into();
        let dispatch = Dispatch { resources, push_constants: marked, ..Dispatch::default() };
        let module = std::fs::read(folder.path().join("a.spv")).unwrap();
        let outcome = hlslsmith_spirv::execute(&module, &dispatch, &Default::default()).unwrap();
        let low_half = |buffer: usize, at: usize| {
            let bytes = &outcome.resources[buffer].bytes;
            u32::from(u16::from_le_bytes([bytes[at * 4], bytes[at * 4 + 1]]))
        };
        (0..self.ruled_offsets().len()).map(|at| low_half(0, at) | low_half(1, at)).collect()
    }

    fn complaint(&self, offsets: Vec<u32>) -> Option<String> {
        let Row { declarations, compiler, memory, .. } = self;
        let flag = self.flag.map(|flag| format!(" {flag}")).unwrap_or_default();
        let list: Vec<String> = offsets.iter().map(u32::to_string).collect();
        (offsets != self.offsets).then(|| format!("{declarations}\n  {compiler} {memory}{flag}: {}", list.join(" ")))
    }
}

#[test]
fn the_rules_give_the_recorded_offsets() {
    let rows = rows();
    let complaints: Vec<String> = rows.iter().filter_map(|row| row.complaint(row.ruled_offsets())).collect();
    assert!(rows.len() > 100 && complaints.is_empty(), "the rules give:\n{}", complaints.join("\n"));
}

fn gives_the_recorded_offsets(name: &str, tool: Tool) {
    let (program, rows) = (tool.find().unwrap(), Vec::from_iter(rows().into_iter().filter(|row| row.compiler == name)));
    let complaints: Vec<String> =
        rows.par_iter().filter_map(|row| row.complaint(row.observed_offsets(&program))).collect();
    assert!(!rows.is_empty() && complaints.is_empty(), "{name} gives:\n{}", complaints.join("\n"));
}

#[needs("dxc 1.9")]
fn dxc_gives_the_recorded_offsets() {
    gives_the_recorded_offsets("dxc", Tool::Dxc);
}

#[needs("dxc 1.8")]
fn dxc_1_8_gives_the_recorded_offsets() {
    gives_the_recorded_offsets("dxc-1.8", Tool::Dxc);
}

#[needs("clang")]
fn clang_gives_the_recorded_offsets() {
    gives_the_recorded_offsets("clang", Tool::Clang);
}

#[needs("slangc")]
fn slang_gives_the_recorded_offsets() {
    gives_the_recorded_offsets("slang", Tool::Slang);
}

#[needs("glslang")]
fn glslang_gives_the_recorded_offsets() {
    gives_the_recorded_offsets("glslang", Tool::Glslang);
}
