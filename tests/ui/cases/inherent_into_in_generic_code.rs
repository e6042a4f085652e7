use differentiate::prelude::*;

#[derive(Differentiable)]
struct Feet(f64);

macro_rules! shrinks {
    ($method:ident) => {
        impl Feet {
            fn $method(self) -> Feet { Feet(0.3 * self.0) }
        }
    };
}
shrinks!(into);

#[differentiate(wrt(x))]
fn length<Tag>(x: Feet, _tag: Tag) -> f64 {
    let converted: Feet = x.into();
    converted.0
}

fn main() {}
