//! Rules that replace a derivative of the library's.

mod for_an_activation {
    use differentiate::*;
    #[derivative(of = relu)]
    fn surrogate(x: f64) -> f64 {
        if x > 0.0 { 1.0 } else { 0.1 }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        relu(x[0]) + relu(x[2])
    }

    #[test]
    fn is_used() {
        assert_eq!(f::grad(&[0.7, 1.3, -0.4]), [1.0, 0.0, 0.1]);
    }
}

#[cfg(feature = "libm")]
mod written_by_a_macro {
    use differentiate::*;
    use libm::round;
    macro_rules! ste {
        ($r:ident) => {
            #[derivative(of = round)]
            fn $r(x: f64) -> f64 {
                1.0
            }
        };
    }
    ste!(round_slope);
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        round(x[0]) * x[1]
    }

    #[test]
    fn is_used() {
        assert_eq!(f::grad(&[0.7, 1.3, -0.4]), [1.3, 1.0, 0.0]);
    }
}

#[cfg(feature = "libm")]
mod under_a_condition {
    use differentiate::*;
    use libm::round;
    #[cfg(any(unix, windows))]
    #[derivative(of = round)]
    fn ste(x: f64) -> f64 {
        1.0
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        round(x[0]) * x[1]
    }

    #[test]
    fn is_used() {
        assert_eq!(f::grad(&[0.7, 1.3, -0.4]), [1.3, 1.0, 0.0]);
    }
}

#[cfg(feature = "libm")]
mod in_a_body {
    use differentiate::*;
    use libm::round;
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        #[differentiate::derivative(of = round)]
        fn ste(x: f64) -> f64 {
            1.0
        }
        round(x[0]) * x[1]
    }

    #[test]
    fn is_used() {
        assert_eq!(f::grad(&[0.7, 1.3, -0.4]), [1.3, 1.0, 0.0]);
    }
}
