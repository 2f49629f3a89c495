#include "tui/terminal.h"

#include <curses.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistr.h>

#define ESCAPE_DELAY_MS 25
#define INK_COUNT (TUI_INK_FLAME + TUI_FLAME_SHADES)
#define DEFAULT (-1)

static struct {
	SCREEN *screen;
	FILE *keyboard;
	bool unicode;
	attr_t inks[INK_COUNT];
	sigset_t waiting_mask;
} terminal;

static volatile sig_atomic_t ending_signal, wants_stop, was_resized;

static void note_signal(int number)
{
	if (number == SIGTSTP)
		wants_stop = true;
	else if (number == SIGWINCH || number == SIGCONT)
		was_resized = true;
	else
		ending_signal = number;
}

/* Give @number its default effect now. */
static void suffer(int number)
{
	struct sigaction handled;
	sigset_t only, mask;
	sigemptyset(&only);
	sigaddset(&only, number);
	sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, &handled);
	raise(number);
	pthread_sigmask(SIG_UNBLOCK, &only, &mask);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	sigaction(number, &handled, NULL);
}

static void crash(int number)
{
	if (terminal.screen)
		endwin(); // not safe in a handler, but nothing is left to lose
	suffer(number);
}

/* A signal that is ignored, as under nohup, stays so. */
static void handle(int number, void (*handler)(int))
{
	struct sigaction old;
	if (sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
		sigaction(number, &(struct sigaction){ .sa_handler = handler }, NULL);
}

void tui_catch_signals(void)
{
	static const int awaited[] = { SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE, SIGXFSZ, SIGXCPU,
				       SIGUSR1, SIGUSR2, SIGALRM, SIGTSTP, SIGCONT, SIGWINCH };
	static const int fatal[] = { SIGABRT, SIGFPE, SIGILL }; // SIGSEGV and SIGBUS are seen to in cli/program.c
	sigset_t blocked;
	sigemptyset(&blocked);
	for (size_t i = 0; i < CAIRN_COUNT(awaited); i++) {
		sigaddset(&blocked, awaited[i]);
		handle(awaited[i], note_signal);
	}
	pthread_sigmask(SIG_BLOCK, &blocked, &terminal.waiting_mask);
	sigaddset(&terminal.waiting_mask, SIGXFSZ); // a file that grows too large is only a failed write
	for (size_t i = 0; i < CAIRN_COUNT(fatal); i++)
		handle(fatal[i], crash);
}

void tui_obey_signal(void)
{
	ppoll(NULL, 0, &(struct timespec){ 0 }, &terminal.waiting_mask);
	if (ending_signal)
		suffer(ending_signal);
}

static void adopt_size(void)
{
	struct winsize size;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
		resizeterm(size.ws_row, size.ws_col);
	tui_terminal_distrust();
}

bool tui_wait(int fd)
{
	struct pollfd waits[] = { { terminal.screen ? fileno(terminal.keyboard) : -1, POLLIN }, { fd, POLLIN } };
	// Signals are not delivered by a wait that need not wait.
	if (ppoll(waits, CAIRN_COUNT(waits), NULL, &terminal.waiting_mask) > 0)
		ppoll(NULL, 0, &(struct timespec){ 0 }, &terminal.waiting_mask);
	if (wants_stop && !ending_signal) {
		if (terminal.screen)
			endwin();
		suffer(SIGTSTP);
		if (terminal.screen)
			doupdate();
	}
	if (was_resized && terminal.screen)
		adopt_size();
	wants_stop = was_resized = false;
	return !ending_signal && !(waits[0].revents & (POLLHUP | POLLERR | POLLNVAL));
}

bool tui_has_terminal(void)
{
	const char *type = getenv("TERM");
	CAIRN_AUTO_CLOSE int keyboard = open("/dev/tty", O_RDONLY | O_CLOEXEC);
	return isatty(STDOUT_FILENO) && keyboard >= 0 && type && *type && strcmp(type, "dumb") != 0;
}

static void mix_inks(bool color)
{
	static const short shades[TUI_FLAME_SHADES] = { 208, 220, 203, 214, 209, 221, 202, 215 };
	static const struct ink {
		attr_t monochrome, colored;
		short text, ground, rich_ground; // the last is used where there are 256 colours
	} inks[] = {
		[CAIRN_INK_PLAIN] = { A_NORMAL, A_NORMAL, DEFAULT, DEFAULT },
		[CAIRN_INK_BOLD] = { A_BOLD, A_BOLD, DEFAULT, DEFAULT },
		[CAIRN_INK_DIM] = { A_NORMAL, A_DIM, DEFAULT, DEFAULT },
		[CAIRN_INK_RED] = { A_BOLD, A_BOLD, COLOR_RED, DEFAULT },
		[CAIRN_INK_YELLOW] = { A_NORMAL, A_NORMAL, COLOR_YELLOW, DEFAULT },
		[CAIRN_INK_GREEN] = { A_NORMAL, A_NORMAL, COLOR_GREEN, DEFAULT },
		[CAIRN_INK_CYAN] = { A_NORMAL, A_NORMAL, COLOR_CYAN, DEFAULT },
		[TUI_INK_HEADING] = { A_BOLD | A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_GREEN },
		[TUI_INK_CURSOR] = { A_REVERSE, A_NORMAL, COLOR_BLACK, COLOR_CYAN },
		[TUI_INK_RESTING] = { A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_WHITE, 248 },
		[TUI_INK_LABEL] = { A_REVERSE, A_NORMAL, COLOR_BLACK, COLOR_CYAN },
		[TUI_INK_MATCH] = { A_BOLD | A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_MAGENTA, 213 },
		[TUI_INK_ALERT] = { A_REVERSE | A_BOLD, A_NORMAL, COLOR_BLACK, COLOR_YELLOW },
		[TUI_INK_FLAME_KERNEL] = { A_NORMAL, A_NORMAL, COLOR_BLACK, COLOR_GREEN, 150 },
		[TUI_INK_FLAME_MARKER] = { A_NORMAL, A_NORMAL, COLOR_BLACK, COLOR_WHITE, 250 },
	};
	for (int i = 0; i < INK_COUNT; i++) {
		struct ink ink = i < TUI_INK_FLAME
					 ? inks[i]
					 : (struct ink){ A_NORMAL, A_NORMAL, COLOR_BLACK,
							 i % 2 ? COLOR_YELLOW : COLOR_RED, shades[i - TUI_INK_FLAME] };
		if (color && i)
			init_pair((short)i, ink.text,
				  (short)(COLORS >= 256 && ink.rich_ground ? ink.rich_ground : ink.ground));
		terminal.inks[i] = color ? ink.colored | COLOR_PAIR(i) : ink.monochrome;
	}
}

struct cairn_error *tui_terminal_open(struct cairn_style *style)
{
	terminal.keyboard = fopen("/dev/tty", "re"); // standard input may carry the profile
	if (!terminal.keyboard)
		return cairn_error_errno(CAIRN_ERROR_UNAVAILABLE, "cannot read keys from /dev/tty");
	terminal.screen = newterm(NULL, stdout, terminal.keyboard);
	if (!terminal.screen) {
		fclose(terminal.keyboard);
		return cairn_error_new(CAIRN_ERROR_UNAVAILABLE,
				       "this machine does not know the terminal '%s': try TERM=xterm-256color",
				       getenv("TERM"));
	}
	terminal.unicode = style->unicode;
	cbreak();
	noecho();
	nonl();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	mouseinterval(0);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	style->color = style->color && has_colors() && start_color() == OK && use_default_colors() == OK &&
		       COLOR_PAIRS > INK_COUNT;
	mix_inks(style->color);
	adopt_size();
	return NULL;
}

void tui_terminal_close(void)
{
	if (!terminal.screen)
		return;
	endwin();
	delscreen(CAIRN_MOVE(terminal.screen));
	fclose(terminal.keyboard);
}

static struct tui_key read_mouse(void)
{
	MEVENT event;
	if (getmouse(&event) != OK)
		return (struct tui_key){ TUI_UNKNOWN_KEY };
	int code = event.bstate & BUTTON4_PRESSED   ? TUI_WHEEL_UP
		   : event.bstate & BUTTON5_PRESSED ? TUI_WHEEL_DOWN
		   : event.bstate & BUTTON1_PRESSED ? TUI_CLICK
						    : TUI_UNKNOWN_KEY;
	return (struct tui_key){ code, event.x, event.y };
}

bool tui_terminal_key(struct tui_key *key)
{
	static const struct {
		wint_t from;
		int code;
	} named[] = {
		{ KEY_UP, TUI_UP },         { KEY_DOWN, TUI_DOWN },
		{ KEY_LEFT, TUI_LEFT },     { KEY_RIGHT, TUI_RIGHT },
		{ KEY_PPAGE, TUI_PAGE_UP }, { KEY_NPAGE, TUI_PAGE_DOWN },
		{ KEY_HOME, TUI_HOME },     { KEY_END, TUI_END },
		{ KEY_ENTER, TUI_ENTER },   { KEY_BTAB, TUI_BACK_TAB },
		{ KEY_F(1), TUI_F1 },       { KEY_F(3), TUI_F3 },
		{ KEY_F(10), TUI_F10 },     { KEY_BACKSPACE, TUI_BACKSPACE },
	};
	wint_t got;
	int kind = get_wch(&got);
	if (kind == ERR)
		return false;
	*key = (struct tui_key){ TUI_UNKNOWN_KEY };
	if (kind != KEY_CODE_YES)
		key->code = got == '\r' || got == '\n'   ? TUI_ENTER
			    : got == '\b' || got == 0x7f ? TUI_BACKSPACE
			    : got == '\033'              ? TUI_ESCAPE
							 : (int)got;
	else if (got == KEY_MOUSE)
		*key = read_mouse();
	for (size_t i = 0; i < CAIRN_COUNT(named) && kind == KEY_CODE_YES; i++)
		if (named[i].from == got)
			key->code = named[i].code;
	return true;
}

struct tui_area tui_terminal_erase(void)
{
	erase();
	return (struct tui_area){ 0, 0, COLS, LINES };
}

void tui_terminal_fill(int x, int y, int width, int ink)
{
	attrset(A_NORMAL);
	mvhline(y, x, ' ' | terminal.inks[ink], width);
}

void tui_terminal_write(int x, int y, int ink, const char *safe)
{
	attrset(terminal.inks[ink]);
	if (move(y, x) == ERR)
		return;
	if (terminal.unicode) {
		addstr(safe);
		return;
	}
	for (int size; (size = u8_strmblen((const uint8_t *)safe)) > 0; safe += size) {
		char character[5] = { 0 };
		memcpy(character, safe, size);
		for (size_t columns = cairn_text_width(character); columns > 0; columns--)
			addch(size == 1 ? *safe : '?');
	}
}

void tui_terminal_show(void)
{
	refresh();
}

void tui_terminal_distrust(void)
{
	clearok(curscr, true);
}
