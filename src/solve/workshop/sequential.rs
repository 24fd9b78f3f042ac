//! Wald's sequential probability ratio test (SPRT), which stops as soon as the samples allow.

/// The logarithm of the odds at which a test ends. Each kind of error then has a chance of 5%.
const DECISIVE: f64 = 2.944;
/// Fewer samples say too little of their variance.
const LEAST_SAMPLES: u64 = 50;
/// The standard errors within which the true mean lies 95 times in 100.
const MARGIN: f64 = 1.96;

/// Samples of what a candidate gains.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub count: u64,
    sum: f64,
    squares: f64,
}

impl Tally {
    pub fn add(&mut self, sample: f64) {
        self.count += 1;
        self.sum += sample;
        self.squares += sample * sample;
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.count.max(1) as f64
    }

    /// That of the mean. Samples that are all alike leave it just above 0.
    fn variance(&self) -> f64 {
        let count = self.count.max(1) as f64;
        (self.squares / count - self.mean().powi(2)).max(1e-9) / count
    }

    /// The true mean is within this of the samples', 95 times in 100.
    pub fn margin(&self) -> f64 {
        MARGIN * self.variance().sqrt()
    }

    /// The logarithm of how much likelier the samples are if the true mean is `gain` than if it is 0.
    /// Their mean is taken to be normally distributed.
    pub fn likelihood_ratio(&self, gain: f64) -> f64 {
        gain * (self.mean() - gain / 2.0) / self.variance()
    }

    /// Whether the true mean is `gain` rather than 0, once the samples can tell.
    pub fn verdict(&self, gain: f64) -> Option<bool> {
        let ratio = self.likelihood_ratio(gain);
        (self.count >= LEAST_SAMPLES && ratio.abs() >= DECISIVE).then_some(ratio > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_error_is_made_about_once_in_twenty_tests() {
        let mut rng = fastrand::Rng::with_seed(29);
        for (mean, should_pass) in [(0.0, false), (0.03, true)] {
            let mut test = || {
                let mut tally = Tally::default();
                loop {
                    tally.add(mean + rng.f64() - 0.5);
                    if let Some(passes) = tally.verdict(0.03) {
                        return passes;
                    }
                }
            };
            let errors = (0..1000).filter(|_| test() != should_pass).count();
            assert!((25..75).contains(&errors), "{errors} with a mean of {mean}");
        }
    }
}
