//! The executor and a real driver compute the same.

use std::path::{Path, PathBuf};

use hlslsmith_spirv::{Options, VulkanError, execute, run_on_vulkan, vulkan_device};
use hlslsmith_testing::needs;

use crate::{samples, tools};

/// The loader that is installed beside the outside tools, which finds the driver there; otherwise the system's.
fn loader() -> Option<PathBuf> {
    Some(tools::find("spirv-val").with_file_name("../lib/libvulkan.so.1")).filter(|beside| beside.exists())
}

#[needs("glslang", "spirv-as", "spirv-opt", "lavapipe")]
fn the_driver_agrees_with_the_executor() {
    let (samples, loader) = (samples::all(), loader());
    let mut compared = 0;
    for sample in samples.iter().filter(|sample| !sample.name.starts_with("stage")).step_by(2) {
        let ours = execute(&sample.module, &sample.dispatch, &Options::default()).unwrap();
        let theirs = run_on_vulkan(&sample.module, &sample.dispatch, loader.as_deref()).unwrap();
        let pairs =
            ours.resources.iter().zip(&theirs.resources).chain(ours.device_memory.iter().zip(&theirs.device_memory));
        for (memory, (ours, theirs)) in pairs.enumerate() {
            let differing =
                samples::words(ours).into_iter().zip(samples::words(theirs)).enumerate().find(|(_, (a, b))| a != b);
            assert_eq!(differing, None, "memory {memory} of {} {}", sample.name, sample.variant);
            assert_eq!(ours, theirs);
        }
        assert_ne!(ours.resources[0].bytes, sample.dispatch.resources[0].bytes, "{} wrote nothing", sample.name);
        compared += 1;
    }
    assert!(compared > 20);
}

#[needs("glslang", "spirv-as", "spirv-opt", "lavapipe")]
fn what_the_runner_cannot_do_is_named() {
    let (vertex, compute, loader) = (samples::named("stage.vert"), samples::named("layouts.comp"), loader());
    let run = |module, dispatch| run_on_vulkan(module, dispatch, loader.as_deref()).unwrap_err();

    assert!(
        matches!(run(&compute[0].module, &vertex[0].dispatch), VulkanError::Failed(why) if why.contains("binding: 2"))
    );
    assert!(
        matches!(run(&compute[0].module[..400], &compute[0].dispatch), VulkanError::Failed(why) if why.contains("invalid"))
    );
}

#[test]
fn a_missing_loader_is_unavailable() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(vulkan_device(Some(&folder.path().join(Path::new("absent")))), Err(VulkanError::Unavailable(_))));
}
