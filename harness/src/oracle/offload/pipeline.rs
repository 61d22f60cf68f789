//! The pipeline section of a test.

use hlslsmith_hlsl::case::{self, Sampler};
use serde::Deserialize;
use serde_yaml_ng::Value;

use super::Error;
use super::data::Format;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Pipeline {
    pub shaders: Vec<Shader>,
    pub bindings: Option<Graphics>,
    #[serde(default)]
    samplers: Vec<SamplerState>,
    dispatch_parameters: Option<DispatchParameters>,
    #[serde(default)]
    pub buffers: Vec<Buffer>,
    #[serde(default)]
    pub results: Vec<Comparison>,
    #[serde(default)]
    pub descriptor_sets: Vec<DescriptorSet>,
    #[serde(default)]
    pub push_constants: Vec<PushConstants>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Shader {
    pub stage: String,
    pub entry: Option<String>,
    dispatch_size: Option<[u32; 3]>,
    #[serde(default)]
    pub specialization_constants: Vec<Constant>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Constant {
    #[serde(rename = "ConstantID")]
    pub id: u32,
    #[serde(rename = "Type")]
    pub format: Format,
    pub value: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Graphics {
    pub vertex_buffer: Option<String>,
    #[serde(default)]
    pub vertex_attributes: Vec<Attribute>,
    #[serde(default)]
    pub render_target: String,
    pub topology: Option<String>,
    pub index_buffer: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Attribute {
    pub name: String,
    pub format: Format,
    pub channels: u8,
    #[serde(default)]
    pub offset: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct SamplerState {
    name: String,
    min_filter: Option<String>,
    mag_filter: Option<String>,
    mip_filter: Option<String>,
    address: Option<String>,
    comparison_op: Option<String>,
    #[serde(rename = "MinLOD")]
    min_lod: Option<f32>,
    #[serde(rename = "MaxLOD")]
    max_lod: Option<f32>,
    #[serde(rename = "MipLODBias")]
    bias: Option<f32>,
}

/// What a buffer must hold in the end, and the values of a `tolerance` line if its floats need not be exact.
pub type Expected = (Vec<Vec<u8>>, Option<Vec<case::Value>>);

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct DispatchParameters {
    dispatch_group_count: Option<[u32; 3]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Buffer {
    pub name: String,
    pub format: Format,
    pub channels: Option<u32>,
    pub stride: Option<u32>,
    pub array_size: Option<u32>,
    /// A list of values, or for an array of resources a list of lists.
    pub data: Option<Vec<Value>>,
    /// In bytes.
    #[serde(alias = "ZeroInitSize")]
    pub fill_size: Option<u32>,
    pub fill_value: Option<Value>,
    pub output_props: Option<Sides>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Sides {
    pub width: u32,
    pub height: Option<u32>,
    pub depth: Option<u32>,
    pub mip_levels: Option<u32>,
    pub array_slices: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Comparison {
    rule: String,
    pub actual: String,
    #[serde(default)]
    expected: String,
    #[serde(default, rename = "ULPT")]
    last_places: u32,
    #[serde(default, alias = "ZeroTolerance")]
    epsilon: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct DescriptorSet {
    #[serde(default)]
    pub resources: Vec<Binding>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Binding {
    pub name: String,
    pub kind: String,
    #[serde(rename = "DirectXBinding")]
    pub register: Option<Register>,
    pub vulkan_binding: Option<VulkanBinding>,
    pub heap_index: Option<u32>,
    /// Present for a partly mapped resource.
    pub tiles_mapped: Option<Value>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Register {
    pub register: u32,
    #[serde(default)]
    pub space: u32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct VulkanBinding {
    pub binding: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct PushConstants {
    pub values: Vec<PushValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct PushValue {
    pub format: Format,
    #[serde(default, alias = "OffsetInBytes")]
    pub offset: u32,
    pub data: Vec<Value>,
}

impl Pipeline {
    pub fn parse(yaml: &str) -> Result<Pipeline, Error> {
        // YAML reads `-0` as an integer, which has no sign to keep.
        let tokens = yaml.split_inclusive([' ', ',', '[', ']', '\n', '\t']);
        let keep_sign = |token: &'_ str| match token.strip_prefix("-0") {
            Some(end @ ("" | " " | "," | "]" | "\n" | "\t")) => format!("-0.0{end}"),
            _ => token.to_owned(),
        };
        let yaml: String = tokens.map(keep_sign).collect();
        // LLVM's reader passes over a comma too many.
        let yaml = yaml.replace(",,", ",");
        // What follows the end of the document is the script's, where the test has no closing section.
        let document = yaml.split("\n...").next().unwrap_or_default();
        serde_yaml_ng::from_str(document)
            .map_err(|error| Error::Malformed(format!("the pipeline is malformed: {error}")))
    }

    pub fn result(&self, buffer: &Buffer) -> Result<Option<Expected>, Error> {
        let mut all = self.results.iter().filter(|comparison| comparison.actual == buffer.name).map(|comparison| {
            let tolerance = match comparison.rule.as_str() {
                "BufferExact" => None,
                "BufferFloatULP" | "BufferFloatEpsilon" => Some(vec![
                    case::Value::Integer(comparison.last_places.into()),
                    case::Value::Float(comparison.epsilon),
                ]),
                rule => return Err(Error::Unsupported(format!("the rule {rule} is not read"))),
            };
            let contents = self.buffer(&comparison.expected)?.contents()?;
            if !contents.iter().map(Vec::len).eq(buffer.contents()?.iter().map(Vec::len)) {
                return Err(Error::Malformed(format!(
                    "`{}` and `{}` differ in size",
                    buffer.name, comparison.expected
                )));
            }
            Ok((contents, tolerance))
        });
        let first = all.next().transpose()?;
        match all.any(|other| other.ok().map(|it| it.0).as_ref() != first.as_ref().map(|it| &it.0)) {
            true => Err(Error::Malformed(format!("`{}` has two different results", buffer.name))),
            false => Ok(first),
        }
    }

    pub fn sampler(&self, name: &str) -> Result<Sampler, Error> {
        let given = self.samplers.iter().find(|sampler| sampler.name == name);
        let given = given.ok_or_else(|| Error::Malformed(format!("the pipeline has no sampler `{name}`")))?;
        let mut sampler = Sampler::default();
        (sampler.min_lod, sampler.max_lod, sampler.bias) =
            (given.min_lod.unwrap_or(0.0), given.max_lod.unwrap_or(sampler.max_lod), given.bias.unwrap_or(0.0));
        let filters = [
            ("min", &given.min_filter, "Linear"),
            ("mag", &given.mag_filter, "Linear"),
            ("mip", &given.mip_filter, "Nearest"),
        ];
        let filters = filters.map(|(key, filter, usual)| format!("{key} {}", filter.as_deref().unwrap_or(usual)));
        for word in filters.iter().chain(&given.address).chain(&given.comparison_op) {
            let known = sampler.apply(&pattern!("([a-z])([A-Z])").replace_all(word, "$1-$2").to_lowercase());
            known.ok_or_else(|| Error::Unsupported(format!("`{word}` is no state of a sampler that we know")))?;
        }
        Ok(sampler)
    }

    pub fn groups(&self) -> Option<[u32; 3]> {
        let counts = self.dispatch_parameters.as_ref().and_then(|parameters| parameters.dispatch_group_count);
        counts.or_else(|| self.shaders.first()?.dispatch_size)
    }

    pub fn buffer(&self, name: &str) -> Result<&Buffer, Error> {
        let found = self.buffers.iter().find(|buffer| buffer.name == name);
        found.ok_or_else(|| Error::Malformed(format!("the pipeline has no buffer `{name}`")))
    }
}
