//! Reflection and disassembly.

use hlslsmith_spirv::{DescriptorKind, Stage, StageSlot, VulkanVersion, disassemble, reflect, validate};
use hlslsmith_testing::needs;

use crate::{samples, tools};

#[needs("glslang")]
fn scalars_are_placed_by_offsets_strides_and_orientation() {
    let source = "#version 460
        layout(local_size_x = 3, local_size_z = 2) in;
        struct Item { vec2 pair; double wide; };
        layout(set = 1, binding = 4, std430) buffer Items { layout(row_major) mat2 turn; Item items[]; } all[2];
        void main() {}";
    let module = tools::glsl("case.comp", source, "vulkan1.0");
    let reflection = reflect(&module).unwrap();
    let (entry, descriptor) = (&reflection.entry_points[0], &reflection.descriptors[0]);
    assert_eq!((entry.name.as_str(), entry.stage, entry.local_size), ("main", Stage::Compute, [3, 1, 2]));
    assert_eq!((descriptor.name.as_str(), descriptor.type_name.as_str()), ("all", "Items"));
    assert_eq!((descriptor.set, descriptor.binding, descriptor.count), (1, 4, Some(2)));
    assert_eq!((descriptor.kind, descriptor.layout.stride), (DescriptorKind::StorageBuffer, Some(16)));
    let scalars: Vec<_> = descriptor.layout.scalars.iter().map(|scalar| (scalar.offset, scalar.size)).collect();
    assert_eq!(scalars, [(0, 4), (8, 4), (4, 4), (12, 4), (16, 4), (20, 4), (24, 8)]);
    assert_eq!(VulkanVersion::of_module(&module), VulkanVersion::V1_0);
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn stage_variables_and_device_structs_are_listed() {
    let (fragment, list) = (samples::named("stage.frag"), samples::named("addresses.comp"));
    let entry = reflect(&fragment[0].module).unwrap().entry_points.remove(0);
    let outputs: Vec<_> = entry.outputs.iter().map(|output| (output.name.as_str(), output.slot)).collect();
    assert_eq!(outputs, [("colour", StageSlot::Location(0)), ("gl_FragDepth", StageSlot::BuiltIn(22))]);
    let (name, layout) = reflect(&list[0].module).unwrap().device_structs.remove(0);
    assert_eq!((name.as_str(), layout.scalars.iter().map(|scalar| scalar.offset).collect()), ("Node", vec![0, 8, 12]));
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn the_disassembly_assembles_to_the_same_instructions() {
    let (samples, assembler) = (samples::all(), tools::find("spirv-as"));
    for sample in samples.iter().step_by(3) {
        let text = disassemble(&sample.module).unwrap().join("\n");
        let again =
            tools::translate(&assembler, &["--preserve-numeric-ids", "-o", "out"], "case.spvasm", text.as_bytes());
        assert!(again[20..] == sample.module[20..], "{} {}", sample.name, sample.variant);
    }
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn a_violation_points_at_its_line_of_the_disassembly() {
    let samples = samples::named("layouts.comp");
    let mut located = 0;
    for seed in 0..100 {
        let spoiled = hlslsmith_spirv::spoil::spoil(&samples[0].module, seed).unwrap().bytes;
        let position = validate(&spoiled, &samples[0].environment).err().and_then(|violation| violation.position);
        if let (Some(position), Ok(lines)) = (position, disassemble(&spoiled)) {
            assert_eq!(lines[position.index], position.text);
            located += 1;
        }
    }
    assert!(located > 40);
}
