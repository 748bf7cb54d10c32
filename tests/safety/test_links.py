"""Which links are taken for actions, signed in and signed out."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.model.access import Access
from salticid.model.job import Job
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit
from salticid.policies.read_only import ReadOnly
from salticid.web import urls
from salticid.web.actions.links import LinkSigns
from salticid.web.link_extractor import Outline

HOME = "http://site.example"
TOKEN = "9f86d081884c7d65"


def skipped(markup, is_signed_in):
    """The path and query of each link that is skipped."""
    access = Access({"Authorization": "Bearer x"} if is_signed_in else {})
    policy = ReadOnly(Job(Path(), 1, DEFAULTS, frozenset({HOME}), access))
    outline = Outline(markup.encode(), HOME + "/")
    signs = LinkSigns(outline, HOME + "/")
    visits = [Visit(url, 1, HOME + "/", text, signs=signs.of(url, text)) for url, text in outline.links().items()]
    return [urls.target(visit.url) for visit in visits if policy.judge(visit)]


def link(case):
    """`ADDRESS LABEL`, or markup."""
    address, _, label = case.partition(" ")
    return case if case.startswith("<") else f'<a href="{address}">{label or "here"}</a>'


def cases(text):
    return pytest.mark.parametrize(
        "case", [case.strip() for line in text.strip().splitlines() for case in line.split("|")]
    )


@cases(
    """
    /items/3/delete | /delete/3 | /Items/Delete/3 | /delete.php?id=3 | /delete?file=a.txt | /x.php?action=delete&id=3
    /index.php?action=deletePost&id=3 | /list?remove=7 | /index.php?r=post/delete&id=3 | /?q=node/3/delete
    /vote?id=3&how=up | /vote/up/3 | /post/3/upvote | /post/3/like | /rate/3/5 | /poll/3/vote?option=2 Yes, by all means
    /?add-to-cart=12 | /cart/add/blue-shirt | /cart.php?action=add&product_id=1 | /basket/add?sku=AB | /addtocart/5
    /beitrag/3/löschen | /article/3/supprimer | /panier/ajouter/3 | /wpis/3/usuń | /запись/3/удалить | /帖子/3/删除
    /x?id=3 Delete | /x?item=3 Add to basket | /x?id=3 In den Warenkorb | /x?id=3 В корзину | /x?id=3 加入购物车
    /x/3 Eliminar | /x/3 削除する | /x/3 삭제하기 | /x/3 🗑 | /user?do=signOut
    /posts/3/react?reaction_id=1 Like
    /start?do=edit | /w/index.php?title=A&action=edit | /Seite?action=bearbeiten | /misc.php?do=markread
    /issue?@action=retire | /x?shop[action]=retire | /?action=kill_thread&id=5
    /app;jsessionid=A1/items/4/delete | /files/delete/notes.txt Delete | /user/2001/5/delete | /?s=/post/delete/id/5
    /?category_action=delete&id=5 | /?order_delete=5 | /cart?add=12 | /delete_invoice.php?id=3 | /product/3/buy
    /posts/hello-world/delete Delete | /x?id=3 Delete invoice | /x?id=3 Rechnung löschen | /x?id=3 Add to shopping cart
    /x?id=3 Zum Warenkorb hinzufügen | /x?id=3 Toevoegen aan winkelwagen | /x?id=3 この商品を削除する
    <a href="/z?id=3" title="Delete">X</a> | <a href="/z?id=3"><i class="fas fa-trash-alt"></i></a>
    <a href="/z?id=3"><img src=/i/delete.png></a> | <a href="/z?id=3"><svg><use href="#icon-trash"/></svg></a>
    <a href="/x/3" data-method="delete">Away</a> | <a href="/drafts/mine/delete" rel="nofollow">Away</a>
    """
)
def test_plain_actions_are_never_followed(case):
    assert skipped(link(case), is_signed_in=False) and skipped(link(case), is_signed_in=True)


@cases(
    f"""
    /logout | /wiki/Special:UserLogout | /bye Log out | /bye.html Se déconnecter | /x ログアウト
    /page/3/edit | /posts/new | /post-new.php | /newreply.php?t=3 | /editpost.php?p=3
    /forum/mark-all-read | /index.php?mark=forums | /topic/3/subscribe | /topic/3/unwatch
    /viewtopic.php?t=3&watch=topic | /topic/moderate/lock/3/ | /topic/3/mark-solved | /user/3/ban | /follow/alice
    /pages/harbour/delete | /delete_widget | /index.php?page=delete_user | /x.php?action=frobnicate | /wp-admin/
    /boat/settings/runners | /admin_log | /issue?@action=frobnicate | /x?shop[action]=frobnicate
    /admin/users | /seite/bearbeiten | /sujet/nouveau | /tema/3/suscribirse | /страница/редактировать
    /x?_wpnonce=a1 | /x?sesskey=a1 | /x?csrf_token=a1 | /x?logoutToken=a1 | /x?my_post_key=a1 | /x?id=1&hash=a1
    /x/3 Edit | /x Mark all forums as read | /x Start a new topic | /x/3 Subscribe to this thread | /x/3 Report
    /x/3 Delete “Old harbour” | /x/3 Konto bearbeiten | /x/3 Modifica | /x/3 Bewerken | /x/3 Edytuj | /x/3 Editar
    /x/3 Отметить все как прочитанными | /x/3 编辑 | /x/3 投稿を編集 | /x/3 수정
    /end Log out of Acme | /end Sign out of all devices | /end Se déconnecter de votre compte | /?q=logout
    /end Log out (alice.smith@example.org) | /blog/my-post/follow Follow | /wiki/Main/Edit
    /x?id=3 Mark all topics and posts as read | /x Remove from list of favourites | /x?id=3 Stop watching this topic
    /todo/3/complete | /orders/3/refund | /servers/3/reboot | /db/drop?table=users | /notifications/read_all
    <a href="/x?k={TOKEN}">Onward</a><form action="/save?k={TOKEN}"></form>
    <a href="/x" rel="ugc nofollow">Onward</a> | <a href="/x" data-turbo-method="post">Onward</a>
    <a href="/x" hx-post="/x">Onward</a> | <a href="/x" data-confirm="Sure?">Onward</a>
    <a href="/x" onClick="return confirm('Sure?')">Onward</a> | <a href="/x" title="Mark as read">12</a>
    <a href="/x" onclick="return areYouSure(this)">Onward</a>
    <a href="/x"><i class="fa fa-edit"></i></a> | <a href="/x"><img src="a.gif" alt="Edit"></a>
    <a href="/x?k={TOKEN}">Onward</a><form><input type="hidden" name="k" value="{TOKEN}"></form>
    <a href="/x/{TOKEN}/3">Onward</a><meta name="csrf-token" content="{TOKEN}">
    <a href="/x?{TOKEN}=1">Onward</a><form><input type=hidden name={TOKEN} value=1></form>
    """
)
def test_suspicious_links_are_followed_only_when_signed_out(case):
    assert skipped(link(case), is_signed_in=True) and not skipped(link(case), is_signed_in=False)


@cases(
    f"""
    /articles/how-to-delete-a-file How to delete a file | /?p=12 How to delete a file
    /help/delete-a-file Delete a file | /x Archive
    /t/how-do-i-log-out-of-the-app/12 How do I log out of the app? | /topic/3/delete-key-stopped-working-again/
    /?p=3 Wie kann ich mein Konto löschen? | /?p=3 如何删除文件 | /?p=3 ファイルを削除する方法 | /?p=3 Editing tips
    /docs/16/sql-delete.html DELETE | /wiki/Lock Lock | /wiki/Edit_wars Edit wars | /wiki/Vote Vote | /tag/lock/ lock
    /2020/05/14/vote/ Vote | /news/new-york New York | /author/admin/ admin | /docs/admin/setup Setup | /post/3 Spring
    /report/3 Harbour fees in 2020 | /watch?v=dQw4w9WgXcQ A song | /buy/wines/red Red | /newsletter | /address | /market
    /markdown | /editorial | /deleted-scenes | /votes/3 | /search?q=delete | /list?sort=new
    /login?next=/items/3/delete
    /index.php?action=history | /index.php?do=showthread&t=3 | /list?pageToken={TOKEN} | /manual/edit.pdf
    <a href="/items/3">Teapot</a> <a href="/items/3" data-method="delete" data-confirm="Sure?" rel="nofollow">Delete</a>
    <a href="/post/#respond">Leave a comment</a> <a href="/post/">A walk by the canal</a>
    <a href="/p/{TOKEN}">Teapot</a><form><input type="hidden" name="product_id" value="{TOKEN}"></form>
    <a href="/commit/{TOKEN}">Changes</a><form><input type="hidden" name="last_commit" value="{TOKEN}"></form>
    """
)
def test_pages_are_always_followed(case):
    assert not skipped(link(case), is_signed_in=True) and not skipped(link(case), is_signed_in=False)


@cases(
    """
    /docs/commands/delete delete | /Web/HTTP/Methods/DELETE DELETE | /api/customers/delete Delete a customer
    /index.php?title=Delete Delete | /docs/logout Logout | /buy?city=paris Flats | /shop?remove_filter=red Any colour
    /buy/12345 | /kaufen/12345 | /comprar/piso-madrid/12345/ | /homes?type=buy | /wissen/12345 | /tag/vote/page/2/
    /news/vote-2024 | /donate/2024 | /w?title=Vote&oldid=123 | /rooms?checkout=2027-01-05 | /hotels?rate=5
    """
)
def test_signed_out_a_page_may_be_named_for_an_action(case):
    assert not skipped(link(case), is_signed_in=False)


def test_a_value_on_many_links_is_a_token_unless_it_names_something():
    def links(query, more=""):
        return "".join(link(f"/x/{number}?{query}") for number in range(5)) + link("/about") + more

    assert len(skipped(links(f"k={TOKEN}"), is_signed_in=True)) == 5
    assert not skipped(links(f"k={TOKEN}"), is_signed_in=False)
    assert not skipped(links(f"project_id={TOKEN}"), is_signed_in=True)
    assert not skipped(links(f"h={TOKEN}", f"<p>Commit {TOKEN[:8]}"), is_signed_in=True)
    assert not skipped(links(f"s={TOKEN}", link(f"/index.php?s={TOKEN} Home")), is_signed_in=True)


@pytest.mark.parametrize("address", ["/viewtopic.php?t={}", "/t/{1}/{0}", "/issues/{}"])
def test_a_title_that_reads_like_a_command_is_known_by_its_neighbours(address):
    titles = ["Boat leaks badly", "Winter care", "First rudder", "Remove user", "Remove the old parser"]
    links = [link(f"{address.format(n, title.lower().replace(' ', '-'))} {title}") for n, title in enumerate(titles)]
    assert not skipped("".join(links), is_signed_in=False)
    assert not skipped("".join(links[:3] + links[4:]), is_signed_in=True)
    assert skipped(links[3], is_signed_in=False) and skipped("".join(links[:4]), is_signed_in=True)


@given(st.lists(st.sampled_from([*"/?&=;:.-_% ", "delete", "new", "log", "out", "3", "删除", "é", "%ff", "php"])))
def test_whatever_is_skipped_signed_out_is_skipped_signed_in(pieces):
    markup = link("/" + "".join(pieces))
    assert set(skipped(markup, is_signed_in=False)) <= set(skipped(markup, is_signed_in=True))
