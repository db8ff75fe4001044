import pytest

from notes_app.core.credentials import credentials_in

# Put together here, so that no scanner takes this file for a leak.
TAIL = "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7j"
KEY_LINES = [(TAIL + TAIL[::-1])[:70], (TAIL[3:] + TAIL + "+/")[:70], "AQIDBA=="]
PRIVATE_KEY = "\n".join(["-----BEGIN OPENSSH " + "PRIVATE KEY-----", *KEY_LINES, "-----END OPENSSH PRIVATE KEY-----"])


def values_in(text):
    return {each.value for each in credentials_in(text)}


@pytest.mark.parametrize(
    "start", ["sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "xoxb-", "sk_live_", "AIza", "hf_"]
)
def test_a_token_is_known_by_its_shape(start):
    assert values_in(f"Use `{start}{TAIL}`.") == {start + TAIL}


@pytest.mark.parametrize("text", [PRIVATE_KEY, PRIVATE_KEY.replace("\n", "\n> "), PRIVATE_KEY.rpartition("\n")[0]])
def test_every_line_of_a_private_key_is_one(text):
    assert values_in(text) == set(KEY_LINES)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("password: hunter2", "hunter2"),
        ("- **Wifi password:** Tr0ub4dor&3\n- Router: hall", "Tr0ub4dor&3"),
        ("**Password**: `two words`", "two words"),
        ("Password: correct horse battery staple (since May)", "correct horse battery staple"),
        ("user: bob password: sunshine host: nas", "sunshine"),
        ("Password for the NAS: sunshine", "sunshine"),
        ("The wifi password is sunshine.", "sunshine"),
        ("The guest password is Blue-Heron-42, on the fridge.", "Blue-Heron-42"),
        ("wifi password hunter2!", "hunter2!"),
        ("## Wifi password\n\nhunter2x\n", "hunter2x"),
        ("password:: sunshine", "sunshine"),
        ("export DB_PASSWORD='p@ss w0rd'", "p@ss w0rd"),
        ('{"password": "a1b2c3"}', "a1b2c3"),
        ("| Password | hunter2 |\n| User | bob |", "hunter2"),
        ("| Site | Password |\n|---|---|\n| bank | sunshine |", "sunshine"),
        ('name,url,password,note\nbank,b.example,"a,b,c1",x', "a,b,c1"),
        ("WLAN-Passwort: Sonnenschein", "Sonnenschein"),
        ("Пароль: солнышко", "солнышко"),
        ("密码：abc12345，别忘了", "abc12345"),
        ("Card PIN: 4821", "4821"),
        ("pw: hunter2", "hunter2"),
        ("postgres://bob:s3cr@t@db.example/notes", "s3cr@t"),
        (f"aws_secret_access_key = {TAIL}/x", f"{TAIL}/x"),
        (f"Authorization: Bearer {TAIL}", TAIL),
    ],
)
def test_a_value_is_known_by_its_label(text, value):
    assert values_in(text) == {value}


@pytest.mark.parametrize(
    "text",
    [
        "What is the wifi password?",
        "My password is wrong. The password is on the fridge.",
        "Use a password manager, and change the password every 90 days.",
        "password: string\npassword: ${DB_PASSWORD}\npassword: <yours>\nPassword: see the safe",
        "## Password\n\nChoose a long one.",
        "pwd: print the working directory. A token is 4 characters. The secret: patience.",
        "sk-learn-is-not-a-key-of-any-kind, the pin is loose, passport: X1234567",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b https://example.com:8080/a@b",
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "password: SECRET-0a1b2c3d",
        "[`has_secure_password`](https://a.example/b1)",
        "const open = (password, done) => {\n  resolve(hash, done)",
    ],
)
def test_ordinary_words_are_left_alone(text):
    assert values_in(text) == set()


@pytest.mark.parametrize(
    "text",
    [
        "Password for ana@git.example.com: X",
        "The password for the NAS at 192.168.1.4 is X",
        "I changed the wifi password to X.",
        "Password NAS: X",
        "Contraseña del wifi: X",
        "Mot de passe\xa0: X",
        "Password:\xa0X",
        "PASSWORD_PROD=X",
        "password2: X",
        "password -> X",
        "Passwords:\n- router: X\n- NAS: other",
        "login/password: admin / X",
        "| Site | Password (2024) |\n|---+---|\n| bank | X | more |",
        "Site | Pass\nbank | X",
        "<password>X</password>",
        "define('DB_PASSWORD', 'X')",
        "$cfg['password'] = 'X';",
        "password: |\n  X",
        "- name: DB_PASSWORD\n  value: X",
        "adminPass: X",
        "requirepass X",
        "CREATE USER a IDENTIFIED BY 'X';",
        "mysql -u root -pX notes",
        "sshpass -p X ssh nas",
        "curl -u ana:X https://a.example",
    ],
)
def test_a_password_is_found_however_people_word_it(text):
    assert "Tr0ub4dor" in values_in(text.replace("X", "Tr0ub4dor"))


def test_further_spellings_of_a_value_are_found():
    assert "sunflower" in values_in("## Wifi password\nsunflower")
    assert 'ab""cd7Zz' in values_in('site,password\nbank,"ab""cd7Zz"')
    assert f"{TAIL}=" in values_in(f"PrivateKey = {TAIL}=")


@pytest.mark.parametrize(
    "text",
    [
        "Changed password 2024-03-05. First pass: 2024-02-11. GPIO pin: GPIO17",
        "Bank password: 1Password",
        "password_digest:string!",
        "Passwords are hashed with PBKDF2",
        "| Site | Password |\n|---|---|\n| mail | Apple |",
        "Today I fixed the login, password, and signup pages\nThen lunch, meeting, and gym",
        "1,login failed,wrong password,10.0.0.1\n" * 3,
        "psql postgres://user:password@localhost",
    ],
)
def test_nothing_ordinary_is_hidden_in_other_notes(text):
    assert [each for each in credentials_in(text) if each.is_distinctive] == []
