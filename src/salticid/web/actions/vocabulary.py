"""The words that actions are named with, in twelve languages. `commands.py` says how they are used.

Case and accents do not matter. `_` joins the words of a phrase, which also matches when it is written as one word.
A verb marked `?` often means something else, as in "New York". One marked `??` is also a kind of page, as in
`/report/3`.
"""

# The lines of each list are: English; German and Dutch; French, Spanish, Portuguese and Italian; Polish and Russian;
# Chinese, Japanese, Korean and symbols.
LOG_OUT = """
    log_out log_off sign_out sign_off log_me_out sign_me_out end_session
    abmelden abmeldung ausloggen uitloggen afmelden
    déconnexion déconnecter déconnectez cerrar_sesión salir? desconectar sair terminar_sessão esci disconnetti
    wyloguj wylogowanie выйти выход
    退出 登出 注销 註銷 ログアウト サインアウト 로그아웃
"""
REMOVE = """
    delete del? destroy remove erase purge trash wipe discard revoke unsubscribe deactivate uninstall
    close_account close_my_account close_your_account terminate cancel_order cancel_my_order cancel_your_order
    cancel_subscription cancel_my_subscription cancel_your_subscription cancel_booking cancel_my_booking cancel_plan
    cancel_my_plan cancel_account cancel_my_account empty_cart empty_basket
    löschen loeschen lösche entfernen abbestellen verwijder verwijderen
    supprimer suppression? effacer retirer désabonner désinscrire eliminar borrar quitar excluir apagar remover
    elimina eliminare rimuovi cancella
    usuń usunąć skasuj удалить удаление? убрать отписаться
    删除 刪除 移除 削除 消去 삭제 제거 🗑
"""
BUY = """
    add_to_cart add_to_basket add_to_bag add_to_trolley add_to_wishlist add_to_wish_list add_2_cart buy?? purchase??
    pay?? check_out?? donate?? order_now place_order place_my_order place_your_order confirm_order submit_order
    complete_order confirm_payment submit_payment complete_payment
    in_den_warenkorb in_den_einkaufswagen kaufen?? bestellen?? bezahlen? in_winkelwagen in_winkelmand kopen??
    ajouter_au_panier acheter?? commander? payer? añadir_al_carrito agregar_al_carrito añadir_a_la_cesta
    comprar?? pagar? adicionar_ao_carrinho aggiungi_al_carrello acquista?
    do_koszyka kup? в_корзину купить?? оплатить?
    加入购物车 加入購物車 购买? 購買? 支付? カートに入れる カートに追加 購入? 장바구니_담기 구매? 결제? 🛒?
"""
VOTE = """
    vote up_vote down_vote unvote like? unlike? dislike rate?? thumbs_up thumbs_down
    abstimmen bewerten gefällt_mir stemmen? vind_ik_leuk
    voter? j_aime? noter? votar vota me_gusta valorar curtir avaliar mi_piace
    głosuj zagłosuj lubię_to oceń голосовать проголосовать нравится? оценить
    投票 点赞 點讚 いいね 투표 좋아요 추천? 👍 👎 ▲? ▼?
"""
CHANGE = """
    edit modify create add? new? rename revert undo rollback restore? reset? clear? save? submit? send? resend
    publish approve reject accept? decline? deny? confirm? cancel? close? reopen resolve? merge? split? move?
    clone? duplicate? copy?? update?? upgrade? change?? set?? toggle enable disable activate install? upload import??
    subscribe follow? watch?? favorite?? favourite?? fave? bookmark?? star?? pin?? stick? sticky? lock? hide? mute?
    ignore? block?? ban? kick? suspend protect? promote? demote assign? claim? invite? join? leave? mark? flag??
    report?? spam? archive?? dismiss acknowledge patrol? thank? thanks? bump? reply?? quote?? compose? write? moderate
    impersonate switch? regenerate rebuild reindex flush? sync? restart? stop?? start?? execute? trigger? retry? apply?
    complete? finish? refund? kill abort run?? reboot shutdown drop? truncate unfriend retire withdraw redeem grant?
    transfer?? deploy? pause? detach unlink read_all stop_watching stop_following
    mark_read mark_unread mark_all mark_as catch_up
    bearbeiten ändern aendern erstellen anlegen hinzufügen hinzufuegen neu? neue? neuer? neues? speichern abonnieren
    markieren melden? sperren verschieben umbenennen zurücksetzen wiederherstellen rückgängig antworten? beobachten
    freigeben veröffentlichen aktivieren deaktivieren bewerk bewerken wijzig wijzigen toevoegen aanmaken nieuw? nieuwe?
    opslaan abonneer abonneren markeer markeren volgen? hernoemen verplaatsen herstellen? reageer?
    modifier éditer ajouter créer nouveau? nouvelle? nouvel? enregistrer abonner marquer signaler suivre? annuler
    déplacer renommer restaurer publier approuver activer désactiver verrouiller répondre? editar modificar añadir
    agregar crear nuevo? nueva? guardar suscribir suscribirse marcar seguir? denunciar deshacer mover? renombrar
    restaurar publicar aprobar activar desactivar bloquear cancelar responder? adicionar criar novo? nova? salvar
    subscrever inscrever desfazer renomear aprovar ativar desativar modifica aggiungi crea nuovo? nuova? salva
    iscriviti segna segnala segui? annulla sposta rinomina ripristina pubblica? approva attiva? disattiva rispondi?
    edytuj zmień dodaj utwórz nowy? nowa? nowe? zapisz subskrybuj obserwuj oznacz zgłoś cofnij przenieś przywróć
    opublikuj zatwierdź zablokuj anuluj odpowiedz? редактировать править правка? изменить добавить создать новый?
    новая? новое? сохранить подписаться следить отметить пометить пожаловаться отменить откатить переместить
    переименовать восстановить опубликовать одобрить заблокировать ответить?
    编辑 編輯 修改 添加 新增 新建 创建 建立? 保存? 订阅 訂閱 关注? 收藏? 标记 標記 标为 举报 撤销 回退 发布? 回复?
    編集 変更? 追加 作成 新規 購読 既読 通報 返信? 편집 수정 추가 작성 글쓰기 저장? 구독 신고? 읽음 ✏ ✎
"""

# What a command may say beside its verb: the thing that it acts on, and small words.
OBJECTS = """
    account answer article attachment basket blog board book card cart category comment content data discussion doc
    document draft email entry event file folder forum forums friend group image issue item items link list member
    message messages note notification notifications order page photo picture poll post posts product profile project
    question read record revision row section session sku status tag task thread threads ticket topic topics unread
    user version
    konto beitrag eintrag kommentar seite thema themen foren artikel gelesen bericht pagina reactie onderwerp gelezen
    compte sujet sujets commentaire lu lus cuenta entrada comentario tema temas foros mensaje leído leídos conta tópico
    lido lidos argomento messaggio letto letti
    wpis komentarz temat strona stronę przeczytane аккаунт запись комментарий страницу тему тема сообщение прочитанным
    прочитанными
    帖子 文章 评论 页面 主题 已读 全部 投稿 記事 コメント ページ 게시글 댓글
"""
SMALL_WORDS = """
    all as to from for my me this it now up down on off here do ajax confirm permanently
    als alle alles diesen dieses diese mein jetzt dit deze
    ce cet cette mon tout tous comme se s este esta mi todo todos como questo tutto tutti come
    ten się jako wszystkie этот эту все как
    を に する この 为 此 하기
"""
# A label may have these two kinds of word, but an address with one is made from a title.
ARTICLES = "a an the der die das den ein eine einen de het een le la les l un une el los las una o os um uma il lo"
JOINERS = "of about with without in and or vs und zum aan votre"
# A phrase with one of these is about an action, and not a command.
QUESTIONS = """
    how why what when where who which can cannot should not never is are guide
    wie warum wann kann nicht hoe waarom pourquoi quand qué porqué perché jak dlaczego почему
    如何 怎么 怎样 方法 为什么 的 について とは 방법
"""
BASKETS = "cart basket bag trolley wishlist warenkorb winkelwagen panier carrito cesta carrinho carrello koszyk корзина"
ADDING = "add hinzufügen toevoegen ajouter añadir agregar adicionar aggiungi dodaj добавить"

# The words of controls that only read. Those that lead on through a list:
ONWARD = """
    more next older newer earlier later previous prev further load
    mehr weiter weitere nächste nächster ältere neuere vorherige zurück laden meer volgende vorige oudere
    plus suivant suivante suivants précédent précédente anciens charger más siguiente siguientes anterior anteriores
    cargar mais próxima próximo seguinte carregar altri altre altro più successiva successivo precedente avanti carica
    więcej następna następne następny dalej poprzednia starsze ещё больше далее дальше следующая вперёд назад предыдущая
"""
ONWARD_UNSPACED = "更多 下一 上一 下页 加载 載入 もっと さらに 次へ 次の 前へ 続き 더보기 다음 이전"
# Those that show something, find it or put it in order:
SHOWING = """
    show view see display browse search find look lookup filter filters sort refine compare
    anzeigen zeigen zeige ansehen suchen suche finden filtern sortieren toon tonen bekijk bekijken laad zoek zoeken
    voir afficher consulter rechercher chercher filtrer trier ver mostrar consultar buscar filtrar ordenar exibir
    pesquisar mostra vedi visualizza cerca filtra ordina
    pokaż zobacz wyświetl wczytaj załaduj szukaj filtruj sortuj показать смотреть загрузить найти поиск сортировать
"""
SHOWING_UNSPACED = "查看 显示 顯示 搜索 搜尋 查询 查詢 筛选 表示 検索 見る 絞り込 보기 검색 조회"
# Those that go to what was chosen:
GOING = "go jump los gehe ga aller ir vai idź przejdź перейти 前往 跳转 移動 이동"
# And those that send a form, and do not say what for:
SENDING = """
    ok submit apply select choose get open continue
    absenden senden anwenden auswählen wählen verstuur toepassen kies valider envoyer appliquer choisir enviar aplicar
    aceptar seleccionar selecionar invia applica scegli wyślij zastosuj wybierz ок отправить применить выбрать
    提交 确定 送信 확인
"""
LANGUAGES = "en de nl fr es pt it pl ru zh ja ko"
