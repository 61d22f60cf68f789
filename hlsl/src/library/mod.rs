//! HLSL's built-in objects, functions and system values, as tables. The checker types a use by them, and the generator
//! draws from the same rows.

mod classes;
mod formats;
mod semantics;
mod signature;

pub use classes::{Binding, Class, ClassId, Content, ImageShape};
pub use formats::{Channel, FORMATS, Format};
pub use semantics::{Point, SEMANTICS, Semantic, stage_vector};
pub use signature::{
    Form, Instance, Numbers, Parameter, ScalarForm, ShapeForm, Shapes, Signature, signatures, signatures_named,
};

/// The `uint`s that HLSL declares for ray tracing.
pub const CONSTANTS: &[(&str, u32)] = &[
    ("RAY_FLAG_NONE", 0),
    ("RAY_FLAG_FORCE_OPAQUE", 1),
    ("RAY_FLAG_FORCE_NON_OPAQUE", 2),
    ("RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH", 4),
    ("RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", 8),
    ("RAY_FLAG_CULL_BACK_FACING_TRIANGLES", 0x10),
    ("RAY_FLAG_CULL_FRONT_FACING_TRIANGLES", 0x20),
    ("RAY_FLAG_CULL_OPAQUE", 0x40),
    ("RAY_FLAG_CULL_NON_OPAQUE", 0x80),
    ("RAY_FLAG_SKIP_TRIANGLES", 0x100),
    ("RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    ("COMMITTED_NOTHING", 0),
    ("COMMITTED_TRIANGLE_HIT", 1),
    ("COMMITTED_PROCEDURAL_PRIMITIVE_HIT", 2),
    ("CANDIDATE_NON_OPAQUE_TRIANGLE", 0),
    ("CANDIDATE_PROCEDURAL_PRIMITIVE", 1),
    ("HIT_KIND_TRIANGLE_FRONT_FACE", 0xfe),
    ("HIT_KIND_TRIANGLE_BACK_FACE", 0xff),
];

/// The structs that HLSL declares, each with the type and name of its members.
pub const STRUCTS: &[(&str, &[(&str, &str)])] = &[
    ("RayDesc", &[("float3", "Origin"), ("float", "TMin"), ("float3", "Direction"), ("float", "TMax")]),
    ("BuiltInTriangleIntersectionAttributes", &[("float2", "barycentrics")]),
];
