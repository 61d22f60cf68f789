//! The built-in compiler with one wave, texture or float instruction wrong, and how tight the intervals are that show it.

use hlslsmith_harness::campaign::{CaseSource, Selection};
use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::target::{Builtin, Compilation, Ending};
use hlslsmith_hlsl::case::{self, Loaded};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_interpreter::Promise;
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Instruction, Operand};
use rspirv::spirv::{GlslStd450Op, GroupOperation, ImageOperands, Op};

use crate::stand_in::{Bug, probed};

/// `change` also gets the id of the integer 1.
fn edit(compilation: &mut Compilation, change: impl Fn(&mut Instruction, u32)) {
    let Ending::Module(bytes) = &compilation.ending else { return };
    let mut builder = Builder::new_from_module(rspirv::dr::load_bytes(bytes).unwrap());
    let int = builder.type_int(32, 1);
    let one = builder.constant_bit32(int, 1);
    let mut module = builder.module();
    module.all_inst_iter_mut().for_each(|instruction| change(instruction, one));
    *compilation = Compilation::module(&module.assemble());
}

fn scans_inclusively(it: &mut Instruction, _: u32) {
    if it.operands.get(1) == Some(&Operand::GroupOperation(GroupOperation::ExclusiveScan)) {
        it.operands[1] = Operand::GroupOperation(GroupOperation::InclusiveScan);
    }
}

fn gathers_green(it: &mut Instruction, one: u32) {
    if it.class.opcode == Op::ImageGather {
        it.operands[2] = Operand::IdRef(one);
    }
}

fn takes_sine_for_cosine(it: &mut Instruction, _: u32) {
    if it.operands.get(1) == Some(&Operand::LiteralExtInstInteger(GlslStd450Op::Cos as u32)) {
        it.operands[1] = Operand::LiteralExtInstInteger(GlslStd450Op::Sin as u32);
    }
}

fn loses_offset(it: &mut Instruction, _: u32) {
    let Some(at) = it.operands.iter().position(|operand| matches!(operand, Operand::ImageOperands(_))) else { return };
    let mask = it.operands[at].unwrap_image_operands();
    if mask.contains(ImageOperands::CONST_OFFSET) {
        // A gradient takes two operands.
        let before = (mask.bits() & 7).count_ones() as usize + usize::from(mask.contains(ImageOperands::GRAD));
        it.operands[at] = Operand::ImageOperands(mask - ImageOperands::CONST_OFFSET);
        it.operands.remove(at + 1 + before);
    }
}

fn swaps_derivatives(it: &mut Instruction, _: u32) {
    let pairs = [[Op::DPdx, Op::DPdy], [Op::DPdxFine, Op::DPdyFine], [Op::DPdxCoarse, Op::DPdyCoarse]];
    if let Some([x, y]) = pairs.into_iter().find(|pair| pair.contains(&it.class.opcode)) {
        let other = if it.class.opcode == x { y } else { x };
        *it = Instruction::new(other, it.result_type, it.result_id, it.operands.clone());
    }
}

const BUGS: [(&str, &[Bug]); 5] = [
    ("an inclusive scan", &[|_, it| edit(it, scans_inclusively)]),
    ("a gather of the wrong component", &[|_, it| edit(it, gathers_green)]),
    ("a sine for a cosine", &[|_, it| edit(it, takes_sine_for_cosine)]),
    ("a lost offset", &[|_, it| edit(it, loses_offset)]),
    ("swapped derivatives", &[|_, it| edit(it, swaps_derivatives)]),
];

fn cases(count: u64) -> impl Iterator<Item = String> {
    let cases = Selection::default().open(&[crate::support::probed(Builtin)]).unwrap();
    (0..count).map(move |number| cases.draw(1, number).text)
}

#[test]
fn generated_cases_show_each_wrong_instruction() {
    for (name, bug) in BUGS {
        let target = probed("stand-in", bug);
        let shows_it =
            |text: String| target.evaluate(&TestCase::new("case.hlsl", &text)).unwrap().verdict() == Verdict::WrongCode;
        let first = cases(500).position(shows_it).unwrap_or_else(|| panic!("no case shows {name}"));
        println!("{name}: case {first}");
    }
}

#[test]
fn most_intervals_are_narrow() {
    let mut widths = Vec::new();
    for text in cases(2000) {
        let Loaded::WellFormed(case) = case::load(Sources::new("case.hlsl", text), &Options::default()) else {
            continue;
        };
        let Ok(outcome) = hlslsmith_interpreter::run(&case) else { continue };
        // An interval too wide to be compared counts too, and one about zero is as wide as its value.
        let intervals = outcome.objects.iter().flatten().filter(|it| it.promise != Promise::Expectation);
        widths.extend(intervals.filter_map(|it| it.interval).map(|it| {
            let width = (it.high - it.low) / it.low.abs().max(it.high.abs());
            if width.is_nan() { f32::INFINITY } else { width }
        }));
    }
    widths.sort_by(f32::total_cmp);
    let [median, ninth_decile] = [5, 9].map(|tenths| widths[widths.len() * tenths / 10]);
    println!(
        "{} intervals; of their value, the median is {median:e} and nine in ten under {ninth_decile:e}",
        widths.len()
    );
    assert!(widths.len() > 1000 && median < 1e-3);
}
