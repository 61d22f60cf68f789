//! The names of the types that HLSL declares, those outside our language included.

use crate::types::Shape;

const SCALARS: [&str; 21] = [
    "float",
    "uint",
    "int",
    "bool",
    "half",
    "double",
    "dword",
    "int16_t",
    "uint16_t",
    "int32_t",
    "uint32_t",
    "int64_t",
    "uint64_t",
    "float16_t",
    "float32_t",
    "float64_t",
    "min16float",
    "min10float",
    "min16int",
    "min12int",
    "min16uint",
];

/// The scalar and the shape that a name like `float`, `uint64_t2` or `half3x4` spells.
pub fn numeric_type_name(name: &str) -> Option<(&str, Shape)> {
    let (suffix, shape) = match *name.as_bytes() {
        [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => (3, Shape::Matrix(rows - b'0', columns - b'0')),
        [.., length @ b'1'..=b'4'] => (1, Shape::Vector(length - b'0')),
        _ => (0, Shape::Scalar),
    };
    let scalar = &name[..name.len() - suffix];
    SCALARS.contains(&scalar).then_some((scalar, shape))
}

/// Whether `name` is a built-in type that takes template arguments.
pub(super) fn is_template(name: &str) -> bool {
    let resource = ["RW", "RasterizerOrdered", "Feedback"].iter().find_map(|prefix| name.strip_prefix(prefix));
    matches!(
        resource.unwrap_or(name),
        "Buffer"
            | "StructuredBuffer"
            | "Texture1D"
            | "Texture1DArray"
            | "Texture2D"
            | "Texture2DArray"
            | "Texture2DMS"
            | "Texture2DMSArray"
            | "Texture3D"
            | "TextureCube"
            | "TextureCubeArray"
    ) || matches!(
        name,
        "vector"
            | "matrix"
            | "ConstantBuffer"
            | "TextureBuffer"
            | "AppendStructuredBuffer"
            | "ConsumeStructuredBuffer"
            | "InputPatch"
            | "OutputPatch"
            | "PointStream"
            | "LineStream"
            | "TriangleStream"
            | "RayQuery"
            | "SubpassInput"
            | "SubpassInputMS"
    )
}

/// Whether `name` is a built-in type, with or without template arguments.
pub fn is_builtin_type(name: &str) -> bool {
    numeric_type_name(name).is_some()
        || is_template(name)
        || matches!(
            name,
            "void"
                | "ByteAddressBuffer"
                | "RWByteAddressBuffer"
                | "RasterizerOrderedByteAddressBuffer"
                | "SamplerState"
                | "SamplerComparisonState"
                | "RaytracingAccelerationStructure"
                | "RayDesc"
                | "BuiltInTriangleIntersectionAttributes"
                | "int8_t4_packed"
                | "uint8_t4_packed"
        )
}

/// The type templates of the namespace `vk`.
pub(super) fn is_vk_type(name: &str) -> bool {
    matches!(
        name,
        "BufferPointer"
            | "SpirvType"
            | "SpirvOpaqueType"
            | "Literal"
            | "integral_constant"
            | "ext_type"
            | "ext_result_id"
    ) || name.starts_with("SampledTexture")
}

/// The function templates of the namespace `vk`.
pub(super) fn is_vk_function(name: &str) -> bool {
    matches!(
        name,
        "RawBufferLoad" | "RawBufferStore" | "static_pointer_cast" | "reinterpret_pointer_cast" | "type_id" | "addrof"
    )
}
