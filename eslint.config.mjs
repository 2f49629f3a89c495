import js from '@eslint/js';

export default [
	js.configs.recommended,
	{
		rules: {
			'eqeqeq': 'error',
			'no-eval': 'error',
			'no-undef': 'off', // tsc knows the globals
			'no-var': 'error',
			'prefer-const': 'error',
			'max-len': ['error', { code: 140, tabWidth: 4 }],
			// Names in a profile must stay text.
			'no-restricted-properties': ['error',
				...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map(property => ({ property }))],
		},
	},
];
