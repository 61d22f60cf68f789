//! Finds the entry points of a shader that comes with no command, and their stages.

use std::path::Path;

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::options::{Options, Stage};
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::syntax;
use hlslsmith_hlsl::syntax::ast::{File, Function, Item, Modifier, Name, TypeName};

pub(crate) const EXTENSIONS: [(Stage, &[&str]); 9] = [
    (Stage::Compute, &["comp", "csh"]),
    (Stage::Vertex, &["vert", "vsh"]),
    (Stage::Pixel, &["frag", "psh"]),
    (Stage::Geometry, &["geom", "gsh"]),
    (Stage::Hull, &["tesc", "hsh"]),
    (Stage::Domain, &["tese", "dsh"]),
    (Stage::Mesh, &["mesh"]),
    (Stage::Amplification, &["task"]),
    (Stage::Library, &["rgen", "rint", "rahit", "rchit", "rmiss", "rcall"]),
];

/// The first of these that a function has gives its stage.
const ATTRIBUTES: [(&str, Stage); 5] = [
    ("patchconstantfunc", Stage::Hull),
    ("domain", Stage::Domain),
    ("maxvertexcount", Stage::Geometry),
    ("outputtopology", Stage::Mesh),
    ("numthreads", Stage::Compute),
];

pub(crate) fn stage_of_extension(extension: &str) -> Option<Stage> {
    EXTENSIONS.iter().find(|(_, names)| names.contains(&extension)).map(|&(stage, _)| stage)
}

/// `header`, completed for each entry point of `code`.
pub(crate) fn headers(path: &Path, code: &str, header: &Header, options: &Options) -> Vec<Header> {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let named_stage = file_name.split('.').skip(1).find_map(stage_of_extension);
    let mut entries = match syntax::parse_foreign(&mut Sources::new("", code), options) {
        Ok(file) => {
            let entry = |function: &Function| {
                let name = function.name.as_name()?;
                let stage = stage_of(function, &file, code).or(named_stage.filter(|_| name == options.entry))?;
                Some((stage, if stage == Stage::Library { options.entry.as_str() } else { name }.to_owned()))
            };
            file.items.iter().filter_map(|item| if let Item::Function(it) = item { entry(it) } else { None }).collect()
        }
        Err(_) => {
            Vec::from_iter(named_stage.or_else(|| stage_of_text(code)).map(|stage| (stage, options.entry.clone())))
        }
    };
    entries.dedup();
    let complete = |(stage, name): (Stage, String)| {
        let mut flags = header.flags.clone();
        flags.extend((name != options.entry).then(|| ["-E".into(), name]).into_iter().flatten());
        flags.extend((code.contains("16_t") && !options.enable_16bit_types).then(|| "-enable-16bit-types".into()));
        Header { stage: Some(stage), flags, ..header.clone() }
    };
    entries.into_iter().map(complete).collect()
}

fn stage_of(function: &Function, file: &File, code: &str) -> Option<Stage> {
    function.body.as_ref()?;
    let has = |name: &str| function.attributes.iter().any(|attribute| attribute.name.text.eq_ignore_ascii_case(name));
    let outputs = function
        .parameters
        .iter()
        .filter(|it| it.modifiers.iter().any(|it| [Modifier::Out, Modifier::InOut].contains(it)));
    let outputs = outputs.map(|it| (&it.semantic, &it.ty)).chain([(&function.semantic, &function.result)]);
    let semantics = String::from_iter(outputs.map(|(semantic, ty)| semantics(semantic, ty, &file.items)));
    let is_called = code.matches(&format!("{}(", function.name)).count() > 1;
    match ATTRIBUTES.iter().find(|(name, _)| has(name)) {
        _ if has("shader") => Some(Stage::Library),
        Some((_, Stage::Compute)) if function.result.path.last().name.text != "void" => None,
        Some((_, Stage::Compute)) if code.contains("DispatchMesh") => Some(Stage::Amplification),
        Some(&(_, stage)) => Some(stage),
        None => stage_of_text(&semantics).filter(|_| !is_called),
    }
}

/// Its own, or those in its struct.
fn semantics(own: &Option<Name>, ty: &TypeName, earlier: &[Item]) -> String {
    let of_struct = |(at, item): (usize, &Item)| match item {
        Item::Struct(record) if record.name.text == ty.path.last().name.text => {
            let members = record.members.as_ref()?.iter().filter_map(|member| match member {
                Item::Variable(member) => Some(semantics(&member.semantic, &member.ty, &earlier[..at])),
                _ => None,
            });
            Some(members.chain(record.base.iter().map(|base| semantics(&None, base, &earlier[..at]))).collect())
        }
        _ => None,
    };
    own.as_ref()
        .map(|name| name.text.to_string())
        .or_else(|| earlier.iter().enumerate().find_map(of_struct))
        .unwrap_or_default()
}

fn stage_of_text(text: &str) -> Option<Stage> {
    let signs = [
        ("[shader(", Stage::Library),
        ("numthreads", Stage::Compute),
        ("sv_target", Stage::Pixel),
        ("sv_depth", Stage::Pixel),
        ("sv_position", Stage::Vertex),
    ];
    let lower = text.to_ascii_lowercase();
    signs.into_iter().find(|(sign, _)| lower.contains(sign)).map(|(_, stage)| stage)
}
