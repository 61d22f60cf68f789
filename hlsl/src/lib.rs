//! The HLSL front end.
