use differentiate::prelude::*;

#[derive(Differentiable)]
struct HashMap<K, V>(K, V);

impl HashMap<u8, f64> {
    fn keys(&self) -> f64 { self.1 }
}

#[differentiate]
fn stored(map: &HashMap<u8, f64>) -> f64 {
    map.keys()
}

fn main() {}
