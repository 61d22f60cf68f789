//! The test-case reducer.
