use hlslsmith_interpreter::StopKind;
use hlslsmith_interpreter::Undefined::*;

use crate::shader;

const LOGICAL: &str = "
    template <uint Class, typename T>
    using Pointer = vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<uint, Class> >, T>;
    template <typename P> [[vk::ext_instruction(61)]] int load(P p);
    template <typename P> [[vk::ext_instruction(62)]] void store(P p, int v);
    Pointer<7, int> escape() { int local = 1; return vk::addrof(local); }
    void poke(Pointer<12, int> p) { store(p, 9); }
    void poke(Pointer<6, int> p) { store(p, 9); }
    static const int limit = 3; static int open = 3;";

const LIST: &str = "
    // hlslsmith: memory nodes : Node[3]
    // hlslsmith: input nodes = [&nodes[2], 10, 0, 20, &nodes[1], 30]
    // hlslsmith: input Roots = [&nodes, &nodes]
    struct Node; typedef vk::BufferPointer<Node> Link; struct Node { Link next; int value; };
    cbuffer Roots { Link head; uint64_t address; };";

#[test]
fn pointers_end_with_their_variables() {
    shader(LOGICAL, "int x = 1; Pointer<7, int> p = vk::addrof(x); { int y = 2; store(p, y); } r[0] = x;").gives(&[2]);
    shader(LOGICAL, "r[0] = load(escape());").stops(DanglingPointer, "escape()");
    shader(LOGICAL, "Pointer<7, int> p; { int y = 2; { int z; } p = vk::addrof(y); } r[0] = load(p);")
        .stops(DanglingPointer, "p");
    let rounds =
        "Pointer<7, int> p; for (int i = 0; i < 2; i++) { int y = i; if (i) r[0] = load(p); p = vk::addrof(y); }";
    shader(LOGICAL, rounds).stops(DanglingPointer, "p");
    let broken = "Pointer<7, int> p; while (true) { if (n[1]) { int y = 2; p = vk::addrof(y); break; } } store(p, 1);";
    shader(LOGICAL, broken).stops(DanglingPointer, "p");
}

#[test]
fn a_pointer_does_not_make_memory_writable() {
    shader(LOGICAL, "poke(vk::addrof(r[0])); poke(vk::addrof(open)); r[1] = open + load(vk::addrof(n[2]));")
        .gives(&[9, 11]);
    shader(LOGICAL, "poke(vk::addrof(n[0]));").stops(ReadOnlyStore, "p");
    shader(LOGICAL, "poke(vk::addrof(limit));").stops(ReadOnlyStore, "p");
}

#[test]
fn arithmetic_on_pointers_stays_in_one_array() {
    let items = format!(
        "{LOGICAL} struct S {{ int a; int b[3]; }}; groupshared S many[3]; groupshared int grid[2][2];
        template <typename P> [[vk::ext_instruction(67)]] P advance(P p, int by);
        [[vk::ext_instruction(67)]] Pointer<4, int> into(Pointer<4, S> p, int by, uint member, uint element);
        template <typename P> [[vk::ext_instruction(401)]] bool equal(P p, P q);
        template <typename P> [[vk::ext_instruction(402)]] bool differ(P p, P q);
        template <typename P> [[vk::ext_instruction(403)]] int between(P p, P q);"
    );
    let body = "many[0].b[2] = 7; r[0] = load(into(vk::addrof(many[2]), -2, 1, 2));
        r[1] = load(advance(vk::addrof(n[0]), 2)); r[2] = between(vk::addrof(many[0]), vk::addrof(many[2]));
        r[3] = equal(advance(vk::addrof(many[1].b[0]), 1), vk::addrof(many[1].b[1]));
        r[4] = differ(advance(vk::addrof(many[1].a), 0), vk::addrof(many[1].a));";
    shader(&items, body).gives(&[7, 2, -2, 1, 0]);
    shader(&items, "advance(vk::addrof(many[1].b[0]), -1);").stops(OutOfBounds, "advance");
    shader(&items, "advance(vk::addrof(grid[0][0]), 3);").stops(OutOfBounds, "advance");
    shader(&items, "r[0] = between(vk::addrof(grid[1][0]), vk::addrof(grid[0][1]));").stops(OutOfBounds, "between");
    shader(&items, "advance(vk::addrof(many[2]), 1);").stops(StopKind::Unsupported, "advance");
}

#[test]
fn a_null_pointer_can_only_be_compared() {
    let items = format!(
        "{LOGICAL} template <typename T> [[vk::ext_instruction(46)]] T null();
        template <typename P> [[vk::ext_instruction(401)]] bool equal(P p, P q);
        static Pointer<6, int> none = null<Pointer<6, int> >();"
    );
    let body = "r[0] = equal(none, none); r[1] = equal(none, vk::addrof(open)); r[2] = null<int2>().y + 5;";
    shader(&items, body).gives(&[1, 0, 5]);
    shader(&items, "r[0] = load(none);").stops(BadAddress, "none");
}

#[test]
fn an_instruction_can_ask_an_image_for_its_size() {
    let items = "RWTexture2D<int> image; [[vk::ext_instruction(104)]] int2 sizeOf(RWTexture2D<int> image);";
    shader(items, "r[0] = sizeOf(image).y;").gives(&[4]);
}

#[test]
fn linked_structures() {
    let items = format!("{LIST}\n// hlslsmith: expect nodes = [&nodes[2], 11, 0, 21, &nodes[1], 31]");
    let walk = "int i = 0; for (Link p = head; (uint64_t)p != 0; p = p.Get().next) r[i++] = p.Get().value++;";
    shader(&items, walk).gives(&[10, 30, 20, 0]);
    let outcome = shader(LIST, "Node copy = head.Get(); Link(address + 16).Get() = copy;").outcome(&[]);
    let moved = outcome.objects[3][2];
    assert_eq!((moved.bits, moved.is_address), (1 << 32 | 32, true));
}

#[test]
fn bad_addresses() {
    shader(LIST, "r[0] = vk::RawBufferLoad<int>(address + 40);").gives(&[30]);
    shader(LIST, "r[0] = Link(address + 16).Get().next.Get().value;").stops(BadAddress, "Get()");
    shader(LIST, "r[0] = vk::RawBufferLoad<int>(0x100000008ull);").stops(BadAddress, "0x1");
    shader(LIST, "r[0] = vk::RawBufferLoad<int>(address + 48);").stops(OutOfBounds, "address");
    shader(LIST, "r[0] = vk::RawBufferLoad<int>(address + 8, 16);").stops(Misaligned, "address");
    shader(LIST, "r[0] = vk::RawBufferLoad<int>(address + 12);").stops(Uninitialised, "address");
}

#[test]
fn the_bits_of_an_address_are_the_drivers() {
    shader(LIST, "r[0] = (uint64_t)head.Get().next - address; r[1] = (uint64_t)head == address;").gives(&[32, 1]);
    shader(LIST, "r[0] = address >> 32;").stops(AddressBits, "address");
    shader(LIST, "r[0] = vk::RawBufferLoad<int>(address + 4);").stops(AddressBits, "r");
}

#[test]
fn restrict_pointers_may_not_overlap() {
    let both = |attribute: &str, second: &str| {
        let code = format!(
            "{attribute} Link a = head; {attribute} Link b = {second}; a.Get().value = 1; r[0] = b.Get().value;"
        );
        shader(LIST, &code)
    };
    both("", "Link(address)").stops(RestrictOverlap, "b.Get()");
    both("[[vk::aliased_pointer]]", "Link(address)").gives(&[1]);
    both("", "Link(address + 16)").gives(&[20]);
    both("", "a").gives(&[1]);
    shader(LIST, "{ Link a = head; a.Get().value = 1; } Link b = Link(address); r[0] = b.Get().value;").gives(&[1]);
}

#[test]
fn matrices_and_bit_fields_in_device_memory() {
    let items = "// hlslsmith: memory cells : S[1]
        // hlslsmith: input cells = [1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 0x21]
        // hlslsmith: expect cells = [1, 2, 3, 9, 5, 8, 1, 7, 3, 4, 0x51]
        // hlslsmith: input Roots = [&cells]
        struct S { float2x3 c; row_major float2x2 m; uint low : 4; uint high : 4; int sum() { return low + c._23; } };
        cbuffer Roots { vk::BufferPointer<S> p; };";
    let code = "r[0] = p.Get().c[n[1]][n[1]]; r[1] = p.Get().m[n[1]].x; r[2] = p.Get().sum();
        p.Get().c[1].zx = float2(8, 9); p.Get().m._m10_m01[n[1]] = 7; p.Get().high += 3;";
    shader(items, code).gives(&[5, 3, 7]);
}

#[test]
fn a_method_sees_its_object_as_it_lies_in_device_memory() {
    // On its own a `Step` packs `to` at 4. In an array that would straddle 16 bytes, so there it lies at 8.
    let items = "// hlslsmith: memory path : Path[1]
        // hlslsmith: memory alone : Step[1]
        // hlslsmith: input path = [1, 2, 3, 4, 5, 6, 7]
        // hlslsmith: input alone = [8, 9, 10]
        // hlslsmith: input Roots = [&path, &alone]
        struct Step { int cost; int2 to; int x() { return to.x; } int sum() { return cost + x(); } };
        struct Path { int first; Step steps[2]; };
        cbuffer Roots { vk::BufferPointer<Path> p; vk::BufferPointer<Step> s; };";
    shader(items, "r[0] = p.Get().steps[n[1]].sum(); r[1] = s.Get().sum();").gives(&[11, 17]);
}
