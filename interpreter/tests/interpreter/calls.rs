use hlslsmith_interpreter::Avoided::*;
use hlslsmith_interpreter::Undefined::*;

use crate::{body, shader};

#[test]
fn missing_return() {
    let items = "int f(int x) { if (x > 0) return x; }";
    shader(items, "r[0] = f(n[1]);").gives(&[1]);
    shader(items, "f(n[0]);").stops(MissingReturn, "f");
}

#[test]
fn out_parameters_start_and_must_not_end_unwritten() {
    let items = "void f(out int2 v, int c) { v.x = 1; if (c) v.y = 2; } void add(out int x) { x += 1; }";
    shader(items, "int2 v; f(v, n[1]); r[0] = v.y;").gives(&[2]);
    shader(items, "int2 old = 7; f(old, n[0]);").stops(Uninitialised, "old");
    shader(items, "int y = 7; add(y);").stops(Uninitialised, "x");
}

#[test]
fn arguments_are_copies_whose_places_are_found_once() {
    shader("void f(inout int x) {}", "float y = 2.5f * n[1]; f(y); r[0] = y * 2;").gives(&[4]);
    shader("static int i = 0; void f(out int x) { i = 1; x = 9; }", "f(r[i]);").gives(&[9, 0]);
    shader("int f(int x) { return x + 1; }", "r[0] = f(f(n[1])) + f(10);").gives(&[14]);
    let items = "static int a[1] = {1}; int f(int copy[1]) { a[0] = 2; return copy[0]; }";
    shader(items, "r[0] = f(a);").gives_by(InArgumentWritten, &[1]);
}

#[test]
fn unsequenced_operands() {
    body("int x = 1; r[0] = x++ + x;").stops(Unsequenced, "x++ + x");
    body("int x = 1, y = 5; r[0] = x++ + y++; r[1] = (x++, x);").gives(&[6, 3]);
    body("int i = 0; r[i] = i++;").stops(Unsequenced, "r[i] = i++");
    body("int x = 1; x = x++;").stops(Unsequenced, "x = x++");
    body("int x = 1; x += ++x;").stops(Unsequenced, "+=");
    body("int x = 1; int2 v = int2(x++, x++);").stops(Unsequenced, "int2(");
    body("int x = 1; int2 v = {x++, x++}; r[0] = v.y; r[1] = x++ && x == 4; r[2] = x++ ? x : 0;").gives(&[2, 1, 5]);
    body("int a[2] = {1, 2}; r[0] = a[n[0]]++ + a[n[1]]++;").gives(&[3]);
    body("int a[2] = {1, 2}; r[0] = a[n[1]]++ + a[n[1]];").stops(Unsequenced, "+");
}

#[test]
fn unsequenced_calls() {
    let items = "static int s = 1, other = 0;
        int bump() { return ++s; } int deep() { for (int i = 0; i < 3000; i++) other = bump(); return 0; }
        int peek() { return s; } int set(out int x) { x = 3; return 1; } int two(int a, int b) { return a + b; }
        struct C { int v; int get() { return v; } void put(int x) { v = x; } };
        int own() { C c; c.put(2); other = other; return c.get(); } int pure() { C c; c.put(2); return c.get(); }";
    shader(items, "r[0] = s + bump();").stops(Unsequenced, "s + bump()");
    shader(items, "r[0] = two(deep(), peek());").stops(Unsequenced, "two(");
    shader(items, "s += bump();").stops(Unsequenced, "+=");
    shader(items, "int x = 0; r[0] = x + set(x);").stops(Unsequenced, "x + set(x)");
    shader(items, "s = bump() * 2; r[0] = peek() + peek(); r[1] = bump() + other;").gives(&[8, 5]);
    shader(items, "r[0] = own() + pure() + pure(); C c = {4}; c.put(c.get() + 1); r[1] = c.v;").gives(&[6, 5]);
}

#[test]
fn second_routes() {
    let items = "static int2 s = {1, 2}; void f(inout int x) { x += s.y; }
        struct C { int a; int b; void m(inout int x) { x += b; } };";
    shader(items, "f(s.x); r[0] = s.x; C c = {1, 5}; c.m(c.a); r[1] = c.a;").gives(&[3, 6]);
    shader(items, "f(s.y);").stops(SecondRoute, "s.y");
    shader(items, "C c = {1, 5}; c.m(c.b);").stops(SecondRoute, "b");
    shader("void f(out int x) { x = 1; r[0] = 2; }", "f(r[0]);").stops(SecondRoute, "r[0]");
}

#[test]
fn aliased_arguments() {
    let items = "void f(inout int a, inout int b, int by) { a += 1; b += by; }";
    shader(items, "int x = 1, y = 1; f(x, y, n[2]); r[0] = x; r[1] = y;").gives(&[2, 3]);
    shader(items, "int x = 1; f(x, x, n[1]); r[0] = x;").gives_by(AliasedArguments, &[2]);
    shader(items, "int x = 1, y = 1; f(x, y, x); r[0] = y;").gives_by(AliasedArguments, &[2]);
    shader(items, "int x = 1; f(x, x, n[2]); r[0] = x;").stops(WriteBackOrder, "f(x, x");
}
