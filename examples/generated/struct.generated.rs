fn __reverse(spring: &Spring, length: f64, __call: Call) -> (f64, Pullback) {
    let __depth = Call::depth(&__call);

    // Forward sweep
    let (stretch, pullback_stretch) = op::Sub::reverse(
        length,
        spring.rest,
        __depth.call(),
    );
    let (result, pullback_result) = op::Mul::reverse(
        spring.stiffness,
        stretch,
        __depth.call(),
    );

    // Backward sweep
    let __pullback = Pullback::new(
        __ports,
        move |d_result: f64, (d_spring, _), _| {
            let mut d_stretch = Shadow::zero();
            // 13: spring.stiffness * stretch
            pullback_result.back(d_result, (d_spring.field_stiffness(), &mut d_stretch));
            // 12: let stretch = length - spring.rest;
            pullback_stretch.back(d_stretch, (nothing(), d_spring.field_rest()));
        },
    );
    (result, __pullback)
}
