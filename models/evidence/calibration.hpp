#pragma once

#include "models/evidence/known_error.hpp"

namespace trainsim {

CalibratedRun describe_calibrated(const Deployment& deployment, Seconds measured, Seconds fitted);
bool is_the_same_job(const CalibratedRun& first, const CalibratedRun& second);

/// Takes out of the range what the nearest of the user's own runs has settled.
void narrow(KnownError& known, const Deployment& deployment, Seconds step,
            std::span<const CalibratedRun> runs);

}  // namespace trainsim
