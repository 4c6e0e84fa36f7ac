// Elementary functions that give the same bits everywhere. The C library's vary with its version and with the
// processor, so no result may depend on them; square roots and the four operations are exact everywhere.
#pragma once

namespace sim::math {

double sin(double x);
double cos(double x);
double tan(double x);
double asin(double x);
double acos(double x);
double atan2(double y, double x);
double exp(double x);
double log(double x);
double pow(double base, double exponent);
double cbrt(double x);

}  // namespace sim::math
