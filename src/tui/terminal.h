/* The one terminal, through ncurses, and the signals that concern it. */
#pragma once

#include "tui/canvas.h"

#define TUI_CONTROL(letter) ((letter)&0x1f)

/** Keys that are not characters. They lie beyond Unicode. */
enum tui_code {
	TUI_UP = 0x110000,
	TUI_DOWN,
	TUI_LEFT,
	TUI_RIGHT,
	TUI_PAGE_UP,
	TUI_PAGE_DOWN,
	TUI_HOME,
	TUI_END,
	TUI_ENTER,
	TUI_BACKSPACE,
	TUI_ESCAPE,
	TUI_BACK_TAB,
	TUI_F1,
	TUI_F3,
	TUI_F10,
	TUI_WHEEL_UP,
	TUI_WHEEL_DOWN,
	TUI_CLICK,
	TUI_UNKNOWN_KEY,
};

struct tui_key {
	int code; // a character or an enum tui_code
	int x, y; // of the mouse
};

static inline bool tui_is_mouse(struct tui_key key)
{
	return key.code == TUI_WHEEL_UP || key.code == TUI_WHEEL_DOWN || key.code == TUI_CLICK;
}

/** From here on, signals that end, stop or resize arrive only in tui_wait(). Call it before starting a thread. */
void tui_catch_signals(void);

/**
 * Wait for a key, a signal, or @fd (or -1) to be readable, and see to Ctrl-Z and resizing.
 * False once the program should end, because of a signal or because the terminal is gone.
 */
bool tui_wait(int fd);

/** If a signal asked for the end, die of it, which is how a shell knows to stop its script. */
void tui_obey_signal(void);

/** Whether standard output is a terminal that can show screens, with a keyboard. */
bool tui_has_terminal(void);

/** Take over the terminal. It is given back by tui_terminal_close(), and on a crash. May lower @style. */
CAIRN_MUST_USE struct cairn_error *tui_terminal_open(struct cairn_style *style);

/** Does nothing unless it is open. */
void tui_terminal_close(void);

/** Take the next key, if one is waiting. */
bool tui_terminal_key(struct tui_key *key);

/** Start an empty picture and give its size. */
struct tui_area tui_terminal_erase(void);

void tui_terminal_fill(int x, int y, int width, int ink);

/** @safe is printable UTF-8 that fits the line. */
void tui_terminal_write(int x, int y, int ink, const char *safe);

/** Show the picture. */
void tui_terminal_show(void);

/** Make the next showing repair what other programs wrote. */
void tui_terminal_distrust(void);
