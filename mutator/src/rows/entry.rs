//! Changes to a whole shader: its stage, its flags, and another shader's code in it.

use hlslsmith_generator::OTHER_FLAGS;
use hlslsmith_hlsl::flags::{self, DXC};
use hlslsmith_hlsl::options::Vulkan;
use hlslsmith_hlsl::stage::Stage;
use hlslsmith_hlsl::syntax::ast::{File, Function, Item, Name};
use hlslsmith_hlsl::syntax::walk::VisitMut;

use super::declarations::bare;
use crate::editor::Editor;
use crate::prune;
use crate::shader::Shader;
use crate::survey::{Role, Survey};

/// A larger donor would only make the mutant slow.
const MOST_DONOR_BYTES: usize = 6_000;

/// An entry point for each stage. `$` stands for what it runs, and `#` for a new name.
const ENTRIES: &[(Stage, &str)] = &[
    (Stage::Compute, "[numthreads(1, 1, 1)] void main() { $ }"),
    (Stage::Vertex, "float4 main() : SV_Position { $ return 1; }"),
    (Stage::Pixel, "float4 main() : SV_Target { $ return 1; }"),
    (
        Stage::Geometry,
        "struct # { float4 position : SV_Position; }; [maxvertexcount(1)]
        void main(point # corners[1], inout PointStream<#> stream) { $ stream.Append(corners[0]); }",
    ),
    (
        Stage::Hull,
        r##"struct # { float4 position : POSITION; }; void #_(out float edges[2] : SV_TessFactor) { $ edges[0] = edges[1] = 1; }
        [domain("isoline")] [partitioning("integer")] [outputtopology("line")] [outputcontrolpoints(2)] [patchconstantfunc("#_")]
        # main(InputPatch<#, 2> points, uint id : SV_OutputControlPointID) { return points[id]; }"##,
    ),
    (Stage::Domain, r#"[domain("isoline")] float4 main(float edges[2] : SV_TessFactor) : SV_Position { $ return 1; }"#),
    (
        Stage::Mesh,
        r#"struct # { float4 position : SV_Position; }; [outputtopology("line")] [numthreads(1, 1, 1)]
        void main(out vertices # corners[2], out indices uint2 lines[1]) {
        SetMeshOutputCounts(2, 1); $ corners[0].position = 0; corners[1].position = 1; lines[0] = uint2(0, 1); }"#,
    ),
    (
        Stage::Amplification,
        "struct # { uint count; }; groupshared # #_;
        [numthreads(1, 1, 1)] void main() { $ #_.count = 1; DispatchMesh(1, 1, 1, #_); }",
    ),
    (Stage::RayGeneration, r#"[shader("raygeneration")] void main() { $ }"#),
    (Stage::Miss, r#"struct # { uint count; }; [shader("miss")] void main(inout # load) { $ load.count = 1; }"#),
    (
        Stage::Callable,
        r#"struct # { uint count; }; [shader("callable")] void main(inout # load) { $ load.count = 1; }"#,
    ),
    (Stage::Library, r#"[shader("compute")] [numthreads(1, 1, 1)] void main() { $ }"#),
];

/// A block that calls `function` by this `name`, with zeros.
fn call_of(function: &Function, name: &str) -> String {
    let arguments: Vec<String> = (0..function.parameters.len()).map(|at| format!("{name}_{at}")).collect();
    let locals = function.parameters.iter().zip(&arguments);
    let locals = locals.map(|(it, local)| format!("{} {local} = ({})0; ", bare(it, local), it.ty));
    format!("{{ {}{name}({}); }}", String::from_iter(locals), arguments.join(", "))
}

/// The old entry point becomes a function that one of another stage calls.
pub(super) fn stage(editor: &mut Editor) -> Option<()> {
    let (old, _) = editor.survey.entry()?;
    let (stage, entry) =
        editor.pick(ENTRIES.iter().filter(|(stage, _)| *stage != editor.survey.shader.options.stage))?;
    let name = editor.fresh("former");
    editor.change_function(old, |function| (function.name, function.attributes) = (name.as_str().into(), Vec::new()));
    editor.declare_last(entry.replace('#', &editor.fresh("Stage")).replace('$', &call_of(old, &name)));
    ["-T", "-E", "-fspv-extension", "-fspv-target-env"].into_iter().for_each(|family| editor.drop_flags(family));
    editor.header.stage = Some(*stage);
    editor.header.dispatch = None;
    let model = editor.survey.shader.options.model;
    if (7..u8::MAX).contains(&model) {
        editor.set_flag(&format!("-T {}_6_{model}", stage.prefix()));
    }
    Some(())
}

/// Those that change what a shader means. The generator's table has the others.
const MEANINGFUL_FLAGS: &[&str] = &[
    "-fvk-use-gl-layout",
    "-fvk-use-dx-layout",
    "-fvk-use-scalar-layout",
    "-Zpr",
    "-HV 202x",
    "-enable-16bit-types",
    "-fvk-u-shift 100 all",
    "-auto-binding-space 2",
    "-fspv-use-legacy-buffer-matrix-order",
];

pub(super) fn flag(editor: &mut Editor) -> Option<()> {
    let options = &editor.survey.shader.options;
    match editor.rng.u32(..10) {
        0 => {
            let own = flags::parse(&editor.header.flags, &[DXC]).ok()?;
            let dropped = editor.pick(own.iter().filter(|it| !["-T", "-E"].contains(&it.name.as_str())))?;
            editor.drop_flags(&dropped.name);
        }
        1 => {
            let version = editor.one_of(&Vulkan::ALL);
            editor.set_flag(&version.flag());
        }
        2 => {
            let minor = editor.rng.u8(7..=9);
            editor.require_model(minor);
        }
        3..=5 => {
            let words = editor.one_of(MEANINGFUL_FLAGS);
            if words.ends_with("-layout") {
                MEANINGFUL_FLAGS.iter().filter(|it| it.ends_with("-layout")).for_each(|other| editor.drop_flags(other));
            }
            editor.require_model(2);
            editor.set_flag(words);
        }
        _ => {
            let features = editor.survey.shader.program().map(|program| program.features).unwrap_or_default();
            let flag =
                editor.pick(OTHER_FLAGS.iter().filter(|flag| flag.suits(options, |it| features.contains(it))))?;
            editor.set_flag(flag.words);
        }
    }
    Some(())
}

/// Takes in all declarations of the donor under new names, and calls its entry point.
pub(super) fn splice(editor: &mut Editor) -> Option<()> {
    let &(stmt, context) = editor.pick(&editor.survey.stmts)?;
    (editor.request.donor.len() <= MOST_DONOR_BYTES).then_some(())?;
    let donor = Shader::read(editor.request.donor, editor.request.options)?.printed(prune::unused_functions)?;
    let survey = Survey::of(donor.tree()?, &donor);
    let mut file = survey.file.clone();
    let suffix = editor.fresh("_s");
    Renamer { names: declared_names(&survey), suffix: &suffix }.file(&mut file);
    let call = without_interface(&mut file, &format!("{}{suffix}", donor.options.entry));
    editor.declare(context, hlslsmith_hlsl::syntax::print(&file));
    editor.insert_before(stmt, &call.unwrap_or_default());
    if donor.options.enable_16bit_types {
        editor.set_flag("-enable-16bit-types");
    }
    editor.require_model(donor.options.model.min(9));
    Some(())
}

fn declared_names(survey: &Survey) -> Vec<String> {
    let is_outer = |role| matches!(role, Role::Global | Role::Constant);
    let variables = survey.variables.iter().filter(|(_, context)| is_outer(context.role)).map(|(it, _)| &it.name);
    let items = survey.file.items.iter().flat_map(|item| match item {
        Item::Function(function) if function.name.as_name().is_some() => vec![&function.name.last().name],
        Item::Struct(record) => vec![&record.name],
        Item::Enum(it) => it.values.iter().map(|(name, _)| name).chain([&it.name]).collect(),
        Item::Alias(alias) => vec![&alias.name],
        Item::ConstantBlock(block) => vec![&block.name],
        _ => Vec::new(),
    });
    variables.chain(items).filter(|name| !name.text.is_empty()).map(|name| name.text.to_string()).collect()
}

struct Renamer<'a> {
    names: Vec<String>,
    suffix: &'a str,
}

impl VisitMut for Renamer<'_> {
    fn name(&mut self, name: &mut Name) {
        if self.names.iter().any(|declared| *declared == name.text) {
            name.text.push_str(self.suffix);
        }
    }
}

/// Takes away the bindings, which would clash, and makes the `entry` a plain function. Gives a call of that.
fn without_interface(file: &mut File, entry: &str) -> Option<String> {
    let mut call = None;
    for item in &mut file.items {
        let attributes = match item {
            Item::Variable(variable) => {
                variable.register = None;
                &mut variable.attributes
            }
            Item::ConstantBlock(block) => {
                block.register = None;
                &mut block.attributes
            }
            Item::Function(function) if function.name.as_name() == Some(entry) => {
                call = Some(call_of(function, entry));
                function.attributes.clear();
                continue;
            }
            _ => continue,
        };
        attributes.retain(|attribute| !attribute.name.text.ends_with("binding"));
    }
    call
}
