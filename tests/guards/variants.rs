//! Variants and structs that are imported under misleading names.

use differentiate::prelude::*;

#[derive(Differentiable)]
enum Reading {
    Exact(f64),
    Err(f64),
}

#[derive(Differentiable)]
struct Radius(f64);

#[differentiate(second_order)]
fn read(v: f64, is_exact: bool) -> Reading {
    if is_exact {
        Reading::Exact(v)
    } else {
        Reading::Err(v * v)
    }
}

mod by_glob {
    use super::Reading::*;
    use super::read;
    use differentiate::prelude::*;

    right! {
        a_variant_named_err: |x| {
            let mut total = 1.0;
            for (i, v) in x.iter().enumerate() {
                total *= match read(*v, i % 2 == 0) { Exact(v) => v, Err(v) => v.sin() };
            }
            total
        }
    }
}

use Radius as Exact;

right! {
    a_struct_under_a_variants_name: |x| {
        let Exact(radius) = Radius(x[0] * x[1]);
        Exact(radius * x[2]).0
    }
    the_err_of_std_beside_such_a_variant: |x| {
        let checked: Result<f64, f64> = if x[0] > 9.0 { Ok(x[0]) } else { Err(2.0) };
        match checked { Ok(v) => v, Err(code) => code * x[1] * x[2] }
    }
}

#[derive(Clone, Copy, Differentiable)]
enum Shape {
    Circle(f64),
    Square(f64),
    Rod { size: f64 },
    Disc { size: f64 },
}

#[derive(Differentiable)]
struct Scene {
    shape: Shape,
    weights: Vec<f64>,
}

mod under_their_own_names {
    use super::Scene;
    use super::Scene as View;
    use super::Shape::*;
    use differentiate::prelude::*;

    type Stage = Scene;

    #[derive(Differentiable)]
    struct Lamp {
        power: Option<f64>,
        colour: Vec<f64>,
    }

    macro_rules! import {
        ($name:ident) => {
            use Lamp as $name;
        };
    }
    import!(Light);

    right! {
        in_a_partly_moved_struct_under_another_name: |x| {
            let scene = Scene { shape: Circle(x[0]), weights: x.to_vec() };
            let lamp = Lamp { power: Some(x[1]), colour: x.to_vec() };
            let (weights, colour) = (scene.weights, lamp.colour);
            let Stage { shape: Circle(r), .. } = scene else { return 0.0 };
            let View { shape: Circle(again), .. } = scene else { return 0.0 };
            let Light { power: Some(power), .. } = lamp else { return 0.0 };
            r * again * power * weights[2] * colour[3]
        }
        wherever_a_pattern_has_them: |x| {
            let shapes = [Circle(x[0]), Square(x[1]), Rod { size: x[2] }, Disc { size: x[3] }];
            let mut total = 1.0;
            for (i, shape) in shapes.iter().enumerate() {
                total += match (i, Some(shape)) {
                    (0, Some(&Circle(r))) => r * r,
                    (.., Some(Square(size) | Rod { size })) => size * total,
                    _ => total.sin(),
                };
            }
            let [.., Disc { size }] = shapes else { return 0.0 };
            total * size
        }
        in_a_tuple_of_borrows: |x| {
            let (mut one, mut other) = (Circle(x[0]), Square(x[1]));
            if let (Circle(r), Square(side)) = (&mut one, &mut other) {
                *r *= *side;
            }
            let scene = Scene { shape: one, weights: x.to_vec() };
            let moved = scene.weights;
            if let super::Scene { shape: Circle(r), .. } = scene { r * moved[2] } else { 0.0 }
        }
        beside_parts_that_are_lent_or_moved: |x| {
            let mut scene = Scene { shape: Circle(x[0]), weights: x.to_vec() };
            let weights = &mut scene.weights;
            if let Scene { shape: Circle(r), .. } = scene {
                weights[1] *= r;
            }
            let pair = (scene.weights, Square(x[2]));
            let moved = pair.0;
            match (moved, Some(pair.1)) { (w, Some(Square(side))) => w[1] * side, _ => 0.0 }
        }
    }
}

mod renamed_out_of_sight {
    use super::{Scene, Shape};
    use crate::assert_refused;
    use differentiate::prelude::*;

    macro_rules! import {
        ($($old:ident $new:ident),*) => { $(use Shape::$old as $new;)* };
    }
    import!(Circle Square, Rod Disc);

    macro_rules! refused {
        ($($name:ident: |$x:ident| $body:block)*) => {$(
            #[test]
            fn $name() {
                #[differentiate]
                fn f($x: f64) -> f64 $body

                let expected = ["cannot follow the variant", "write its own name"];
                assert_refused(|| f::grad(3.0), &expected);
                assert_refused(|| f::jvp(3.0, 1.0), &expected);
            }
        )*};
    }

    refused! {
        in_a_pattern: |x| { match Shape::Circle(x) { Square(r) => r, _ => 0.0 } }
        deep_in_a_pattern: |x| {
            let scenes = [Some(Scene { shape: Shape::Rod { size: x }, weights: vec![x] })];
            let [Some(Scene { shape: Disc { size }, .. })] = &scenes else { return 0.0 };
            *size
        }
        as_a_constructor: |x| { match Square(x) { Shape::Circle(r) => r, _ => 0.0 } }
        as_a_literal: |x| { match (Disc { size: x }) { Shape::Rod { size } => size, _ => 0.0 } }
    }
}
