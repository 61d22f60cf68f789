//! Pointer rules 1 to 10, as they show in the module.

use hlslsmith_hlsl::diagnostic::Code;
use rspirv::dr::Operand;
use rspirv::spirv::{AddressingModel, BuiltIn, Capability, Decoration, MemoryAccess, Op, StorageClass};

use crate::support::{LEVELS, assert_computes, attempt, corpus, module, shader};

#[test]
fn rule_1_a_spelled_pointer_is_the_type_of_the_variable() {
    for level in LEVELS {
        let module = module(&corpus("pointer-type-merges"), level);
        assert_eq!(module.only(Op::CopyObject).result_type, module.named("total")[0].result_type);
    }
}

#[test]
fn rule_1_equal_types_are_declared_once_but_structs_keep_their_names() {
    let declarations = "
        typedef vk::SpirvOpaqueType</* OpTypeVector */ 23, uint, vk::Literal<vk::integral_constant<uint, 2> > > Two;
        struct A { uint2 v; }; struct B { Two v; };
        [[vk::binding(1)]] Buffer<uint3> wide; [[vk::binding(2)]] Buffer<uint16_t3> narrow;";
    let body = "A a; B b; a.v = wide[0].x + narrow[0].x; b.v = a.v;";
    let module = module(&shader(declarations, body), "-O0 -enable-16bit-types");
    let (a, b) = (module.named("A")[0], module.named("B")[0]);
    assert_ne!(a.result_id, b.result_id);
    assert_eq!(a.operands, b.operands);
    assert_eq!(module.count(Op::TypeImage), 1);
}

#[test]
fn rule_2_a_pointer_into_a_buffer_names_the_laid_out_struct() {
    let declarations = "struct Row { uint head; uint cells[2]; }; [[vk::binding(1)]] cbuffer C { uint pad; Row row; };";
    let source = shader(declarations, "Pointer<2, Row> p = vk::addrof(row); io[0] = load<Row>(p).cells[io[1]];");
    for level in LEVELS {
        let module = module(&source, level);
        let row = module.operand(module.type_of(module.only(Op::CopyObject)), 1);
        assert_eq!(module.literals(row, Decoration::Offset), [0, 16]);
        assert_eq!(module.literals(module.operand(row, 1), Decoration::ArrayStride), [16]);
        assert_eq!(module.literals(module.type_of(module.only(Op::CopyLogical)), Decoration::Offset), []);
    }
}

#[test]
fn rule_2_copies_go_member_by_member_before_spirv_1_4() {
    let copies = |version| {
        module(&corpus("copy-across-layouts"), &format!("-O0 -fspv-target-env={version}")).count(Op::CopyLogical)
    };
    assert_eq!([copies("vulkan1.1"), copies("vulkan1.1spirv1.4")], [0, 2]);
}

#[test]
fn rule_3_an_address_is_in_the_class_of_its_place() {
    use StorageClass::*;
    let module = module(&corpus("addrof"), "-O0");
    let class = |pointer| module.type_of(pointer).operands[0].unwrap_storage_class();
    let classes: Vec<_> = module.all(Op::CopyObject).into_iter().map(class).collect();
    assert_eq!(classes, [StorageBuffer, Workgroup, Private, Function]);
}

#[test]
fn rule_4_only_a_variable_whose_address_is_taken_survives() {
    let body = "uint taken = 1, plain = 2, held = 3; store(vk::addrof(taken), 8);
        Pointer<7, uint> unused = vk::addrof(held); io[0] = taken + plain + held;";
    assert_computes(&shader("", body), "", &[], &[13]);
    let module = module(&shader("", body), "-O3");
    assert_eq!(["taken", "held", "plain", "unused"].map(|name| module.named(name).len()), [1, 1, 0, 0]);
}

#[test]
fn rule_5_a_pointer_may_be_chosen_kept_and_returned_without_variable_pointers() {
    let declarations = "
        struct Row { uint head; uint cells[3]; Pointer<7, uint> cell(uint i) { return vk::addrof(cells[i]); } };
        static Pointer<7, uint> kept;
        void bump() { store(kept, load<uint>(kept) + 10); }
        void keepAndBump(Pointer<7, uint> p) { kept = p; bump(); }
        uint own() { uint mine = 5; keepAndBump(vk::addrof(mine)); return mine; }";
    let body = "Row row = { 1, 2, 3, 4 };
        for (uint i = 0; i < 3; i++) keepAndBump(io[i] == 9 ? vk::addrof(row.head) : row.cell(io[i]));
        io[0] = row.head; io[1] = row.cells[0]; io[2] = row.cells[1]; io[3] = row.cells[2]; io[4] = own();";
    assert_computes(&shader(declarations, body), "", &[2, 9, 2], &[11, 2, 3, 24, 15]);
    assert!(!module(&shader(declarations, body), "-O0").mentions(Capability::VariablePointers));
}

#[test]
fn rule_5_a_chain_goes_on_from_a_pointer_that_a_later_statement_chooses() {
    let declarations = "[[vk::ext_instruction(65)]] Pointer<6, uint> at(Pointer<6, uint2> p, uint i);
        static uint2 a = uint2(1, 2), b[2] = { 3, 4, 5, 6 };";
    let body = "Pointer<6, uint2> p = vk::addrof(a); uint next = io[0];
        for (uint i = 0; i < 2; i++) { Pointer<6, uint> q = at(p, i); io[i] = load<uint>(q); p = vk::addrof(b[next]); }";
    assert_computes(&shader(declarations, body), "", &[1], &[1, 6]);
}

#[test]
fn rule_5_pointers_are_selected_and_compared() {
    let declarations = "typedef Pointer<12, uint> P;
        [[vk::ext_instruction(169)]] P pick(bool c, P a, P b);
        [[vk::ext_instruction(401)]] bool equal(P a, P b);
        [[vk::ext_instruction(402)]] bool differ(P a, P b);";
    let body = "P p = pick(io[0] == 1, vk::addrof(io[4]), vk::addrof(io[5])); store(p, 7);
        io[1] = equal(p, vk::addrof(io[4])); io[2] = equal(p, vk::addrof(io[5])); io[3] = differ(p, vk::addrof(io[5]));";
    assert_computes(&shader(declarations, body), "", &[1], &[1, 1, 0, 1, 7, 0]);
    assert_computes(&shader(declarations, body), "", &[0], &[0, 0, 1, 0, 0, 7]);
}

#[test]
fn rule_5_pointers_step_along_arrays_and_may_be_null() {
    let declarations = "struct S { uint a; uint b[2]; }; groupshared S many[3], one; typedef Pointer<4, S> P;
        [[vk::ext_instruction(/* OpPtrAccessChain */ 67)]] Pointer<4, uint> into(P p, int by, uint member, uint element);
        [[vk::ext_instruction(/* OpPtrDiff */ 403)]] int between(P a, P b);
        [[vk::ext_instruction(/* OpConstantNull */ 46)]] P null();
        [[vk::ext_instruction(401)]] bool equal(P a, P b);";
    let body = "P p = null(); io[1] = equal(p, null());
        p = io[0] ? vk::addrof(many[io[0]]) : vk::addrof(one); io[2] = equal(p, null());
        store(into(p, -1, 1, 1), 7); io[3] = many[1].b[1]; io[4] = between(vk::addrof(many[0]), p);";
    assert_computes(&shader(declarations, body), "", &[2], &[2, 1, 0, 7, -2i32 as u32]);
}

#[test]
fn rule_5_what_no_pointer_can_name_is_refused_where_it_is_used() {
    let declarations = "struct S { column_major int2x2 m; }; [[vk::binding(1)]] RWStructuredBuffer<S> grids;
        [[vk::ext_instruction(/* FrexpEXT */ 51, \"GLSL.std.450\")]] float2 split(float2 x, Pointer<12, int2> exponent);";
    let (error, at) = attempt(&shader(declarations, "split(1, vk::addrof(grids[0].m[1]));"), "-O0").err().unwrap();
    assert_eq!((error.code, &*at), (Code::LogicalPointer, "split(1, vk::addrof(grids[0].m[1]))"));
}

#[test]
fn rule_6_a_float_atomic_takes_the_texel_pointer_itself() {
    for level in LEVELS {
        let module = module(&corpus("texel-float-atomic-3d"), level);
        assert_eq!(module.count(Op::AtomicFAddEXT), 2);
        for atomic in module.all(Op::AtomicFAddEXT) {
            let pointer = module.operand(atomic, 0);
            assert_eq!(pointer.class.opcode, Op::ImageTexelPointer);
            assert_eq!(module.type_of(pointer).operands[0], StorageClass::Image.into());
            assert_eq!(module.operand(module.type_of(pointer), 1).class.opcode, Op::TypeFloat);
        }
    }
}

#[test]
fn rule_7_each_form_of_a_struct_is_decorated_once_but_not_with_layout() {
    let again = "decorateMember(vk::type_id<Pair>(), 1, 19); decorate(vk::type_id<Pair>(), 2); Pair next";
    for level in LEVELS {
        // Later versions forbid a local of a type that is a block.
        let flags = format!("{level} -fspv-target-env=vulkan1.1");
        let module = module(&corpus("type-id-decorates").replace("Pair next", again), &flags);
        let times = |decoration, name| {
            let targets: Vec<_> = module.decorations(decoration).iter().map(|each| module.operand(each, 0)).collect();
            let forms = module.named(name).into_iter();
            let forms = forms.map(|form| (module.literals(form, Decoration::Offset), form));
            let mut times: Vec<_> =
                forms.map(|(offsets, form)| (offsets, targets.iter().filter(|&&each| each == form).count())).collect();
            times.sort();
            times
        };
        assert_eq!(times(Decoration::Restrict, "Pair"), [(vec![], 1), (vec![0, 4], 1)]);
        assert_eq!(times(Decoration::Block, "Pair"), [(vec![], 1), (vec![0, 4], 0)]);
        assert_eq!(times(Decoration::Block, "Unused"), [(vec![], 1)]);
    }
}

#[test]
fn rule_8_a_struct_points_to_itself_and_every_access_is_aligned() {
    for level in LEVELS {
        let module = module(&corpus("device-linked-list"), level);
        let pointer = module.operand(module.only(Op::TypeForwardPointer), 0);
        assert_eq!(module.operand(module.operand(pointer, 1), 0), pointer);
        assert!(module.mentions(AddressingModel::PhysicalStorageBuffer64));
        let aligned = |op| {
            let accesses =
                module.all(op).into_iter().filter(|each| each.operands.contains(&MemoryAccess::ALIGNED.into()));
            accesses.map(|each| each.operands.last().unwrap().unwrap_literal_bit32()).collect::<Vec<_>>()
        };
        assert_eq!([aligned(Op::Load), aligned(Op::Store)], [[8], [4]]);
    }
}

#[test]
fn rule_9_a_builtin_is_one_variable_of_its_direction() {
    for level in LEVELS {
        for (case, profile, builtin, class) in [
            ("builtin-input", "cs_6_6", BuiltIn::WorkgroupId, StorageClass::Input),
            ("builtin-output", "vs_6_6", BuiltIn::PointSize, StorageClass::Output),
        ] {
            let module = module(&corpus(case), &format!("-T {profile} {level}"));
            let decorations = module.decorations(Decoration::BuiltIn).into_iter();
            let classes = decorations.filter(|each| each.operands[2] == Operand::BuiltIn(builtin));
            let classes: Vec<_> = classes.map(|each| module.operand(each, 0).operands[0].clone()).collect();
            assert_eq!(classes, [class.into()]);
        }
    }
}

#[test]
fn rule_10_a_method_works_on_its_object_in_place() {
    let module = module(&corpus("this-is-a-reference"), "-O0");
    let chain = module.operand(module.only(Op::AtomicIAdd), 0);
    assert_eq!(module.operand(chain, 0), module.named("counters")[0]);
}

#[test]
fn rule_10_objects_on_one_path_share_a_method() {
    let declarations = "struct S { uint v; void add(uint n) { v += n; } }; static S many[3], one;";
    let body = "many[0].add(1); many[io[0]].add(2); one.add(4); io[0] = many[0].v; io[1] = many[2].v; io[2] = one.v;";
    assert_computes(&shader(declarations, body), "", &[2], &[1, 2, 4]);
    assert_eq!(module(&shader(declarations, body), "-O0").count(Op::IAdd), 2);
}
