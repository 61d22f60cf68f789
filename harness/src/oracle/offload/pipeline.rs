//! The pipeline section of a test, as far as a compute shader with exact results needs it.

use serde::Deserialize;
use serde_yaml_ng::Value;

use super::Error;
use super::data::Format;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Pipeline {
    shaders: Vec<Shader>,
    dispatch_parameters: Option<DispatchParameters>,
    #[serde(default)]
    buffers: Vec<Buffer>,
    #[serde(default)]
    pub results: Vec<Comparison>,
    #[serde(default)]
    pub descriptor_sets: Vec<DescriptorSet>,
    #[serde(default)]
    pub push_constants: Vec<PushConstants>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Shader {
    stage: String,
    entry: Option<String>,
    dispatch_size: Option<[u32; 3]>,
    specialization_constants: Option<Value>,
}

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
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Comparison {
    pub rule: String,
    pub actual: String,
    pub expected: String,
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
        // What follows the end of the document is the script's, where the test has no closing section.
        let document = yaml.split("\n...").next().unwrap_or_default();
        serde_yaml_ng::from_str(document)
            .map_err(|error| Error::Malformed(format!("the pipeline is malformed: {error}")))
    }

    /// The entry point's name, if the pipeline is one compute shader.
    pub fn entry(&self) -> Result<Option<&str>, Error> {
        match self.shaders.as_slice() {
            [Shader { specialization_constants: Some(_), .. }] => {
                Err(Error::Unsupported("the test sets specialisation constants".into()))
            }
            [shader] if shader.stage == "Compute" => Ok(shader.entry.as_deref()),
            _ => Err(Error::Unsupported("the pipeline is not one compute shader".into())),
        }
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
