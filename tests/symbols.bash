# What the tests of names share. `symbolize` is tests/tools/symbolize.c.

# build_names OUTPUT COMPILER OPTION...
build_names() {
	"$2" -O2 -g -Wl,--build-id "${@:3}" -o "$1" "$PROGRAMS/names.c" "$PROGRAMS/names_other.c"
}

# address_of FILE SYMBOL
address_of() {
	llvm-nm "$1" | awk -v name="$2" '$3 == name { print $1; exit }'
}

build_id_of() {
	llvm-readelf --notes "$1" | awk '/Build ID/ { print $3 }'
}

# build_id_path FILE: its place under a .build-id folder, without a suffix.
build_id_path() {
	build_id_of "$1" | sed 's|^..|.build-id/&/|'
}

# name_at ADDRESS ARGUMENT...: what symbolize says about one address.
name_at() {
	symbolize "${@:2}" <<<"$1"
}

# code_addresses FILE: every byte of each function with a size, apart from the C library's start-up code.
code_addresses() {
	llvm-nm --print-size --radix=d --defined-only "$1" |
		awk 'NF == 4 && $3 ~ /[tTW]/ && $4 !~ /^(_start|_dl_|data_start)/ { for (i = 0; i < $2; i++) printf "0x%x\n", $1 + i }' |
		sort -u
}

# llvm_frames FILE: llvm-symbolizer's answers for the addresses on standard input, laid out as by symbolize.
llvm_frames() {
	llvm-symbolizer --output-style=JSON --no-demangle --obj="$1" | jq -r '
		def tidy: split("/") | reduce .[] as $part ([];
			if $part == ".." then .[:-1] elif $part == "." then . else . + [$part] end) | join("/");
		[.Symbol[] | "\(.FunctionName) at \(.FileName | tidy):\(.Line)"] | join("\t")'
}

# The two tools differ on purpose in which alias or clone they name.
plain_names() {
	sed -E 's/\.(lto_priv|isra|constprop|part|cold|llvm)(\.[0-9]+)?//g; s/\b(weak_alias_of_work|__internal_work|wk)\b/work/g'
}

only_positions() {
	sed -E 's/[^\t]* at //g'
}

# assert_like_llvm FILE FILTER [TRUTH]: each address of FILE has the frames that llvm-symbolizer finds in TRUTH.
assert_like_llvm() {
	code_addresses "${3:-$1}" >addresses
	llvm_frames "${3:-$1}" <addresses | "$2" >expected
	grep -q $'\t' expected || fail "no inlined calls in $1" || return
	symbolize --symbols --inlines --lines "$1" <addresses | "$2" >got
	diff <(paste addresses expected) <(paste addresses got) >differences || fail "$1: $(head -20 differences)"
}

# assert_reach FIRST COUNT MOST ARGUMENT...: going up or down through COUNT bytes, every answer holds as far as it
# claims to, and no more than MOST requests would do.
assert_reach() {
	local order
	# shellcheck disable=SC2046
	printf '%x\n' $(seq $(($1)) $(($1 + $2 - 1))) >addresses
	for order in cat tac; do
		$order addresses | symbolize --count "${@:4}" >answers
		assert_between "$(sed -n 's/^requests: //p' answers)" 1 "$3"
	done
}
