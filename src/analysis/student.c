#include "analysis/student.h"

#include <math.h>

/* The probability of |T| > @t. For whole degrees of freedom the integral is a finite series in cos(angle). */
static double tails(double t, unsigned degrees)
{
	if (!degrees)
		return erfc(t * M_SQRT1_2);
	double angle = atan(t / sqrt(degrees)), cosine = cos(angle);
	double term = degrees % 2 ? cosine : 1, sum = 0;
	for (unsigned power = degrees % 2; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= cosine * cosine * (power + 1) / (power + 2);
	}
	return 1 - (degrees % 2 ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum);
}

double cairn_critical_value(double alpha, unsigned degrees)
{
	double low = 0, high = 4;
	while (high < 1e15 && tails(high, degrees) > alpha)
		high *= 4;
	while (high - low > high * 1e-6) {
		double middle = (low + high) / 2;
		*(tails(middle, degrees) > alpha ? &low : &high) = middle;
	}
	return high;
}
