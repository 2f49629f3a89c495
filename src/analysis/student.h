#pragma once

/**
 * The t that Student's distribution exceeds in either direction with probability @alpha.
 * No @degrees of freedom stands for a known variance: the normal distribution.
 */
double cairn_critical_value(double alpha, unsigned degrees);
